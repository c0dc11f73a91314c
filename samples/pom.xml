<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.dandori</groupId>
    <artifactId>dandori</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>samples</artifactId>
  <description>Sample programs, policies and benchmarks, compiled here so that the checks cover them.</description>

  <dependencies>
    <dependency>
      <groupId>org.dandori</groupId>
      <artifactId>user-scheduler</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${project.basedir}</sourceDirectory>
  </build>
</project>
