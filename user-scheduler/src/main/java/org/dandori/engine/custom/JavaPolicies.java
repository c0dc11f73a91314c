package org.dandori.engine.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.dandori.engine.PolicyFailure;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;
import org.jspecify.annotations.Nullable;

/** Finds and makes the policy in a source file or a jar. Runs in the child process only. */
final class JavaPolicies {
    /** The parameter that picks one of several policies in a file. */
    private static final String CLASS = "class";

    private JavaPolicies() {}

    /** @param classes what had to be compiled */
    record Made(Policy policy, Map<String, byte[]> classes) {}

    static Made make(Lines.Load load) throws IOException, ReflectiveOperationException {
        Path file = Path.of(load.file());
        Map<String, String> given = new TreeMap<>(load.parameters());
        String wanted = given.remove(CLASS);
        Map<String, byte[]> compiled = Map.of();
        ClassLoader loader;
        List<String> names;
        if (load.file().endsWith(".jar")) {
            loader = new URLClassLoader(new URL[] {file.toUri().toURL()}, Policy.class.getClassLoader());
            names = classesIn(file);
        } else {
            compiled = load.classes().isEmpty() ? compile(file) : Map.of();
            Map<String, byte[]> classes = compiled.isEmpty() ? load.classes() : compiled;
            loader = new InMemory(classes);
            names = List.copyOf(classes.keySet());
        }
        Thread.currentThread().setContextClassLoader(loader);
        return new Made(construct(choose(names, wanted, loader), new Parameters(given)), compiled);
    }

    private static List<String> classesIn(Path jar) throws IOException {
        try (JarFile entries = new JarFile(jar.toFile())) {
            return entries.stream()
                    .map(JarEntry::getName)
                    // A jar may bundle Dandori itself, built-in policies and all.
                    .filter(name -> name.endsWith(".class") && Policy.class.getResource("/" + name) == null)
                    .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
                    .toList();
        }
    }

    private static Class<?> choose(List<String> names, @Nullable String wanted, ClassLoader loader) {
        List<Class<?>> found = new ArrayList<>();
        String unloadable = "";
        for (String name : names) {
            try {
                Class<?> type = Class.forName(name, false, loader);
                if (Policy.class.isAssignableFrom(type)
                        && !Modifier.isAbstract(type.getModifiers())
                        && !type.isAnonymousClass()
                        && (wanted == null
                                || name.equals(wanted)
                                || type.getSimpleName().equals(wanted))) {
                    found.add(type);
                }
            } catch (ClassNotFoundException | LinkageError e) {
                unloadable = "; " + name + " cannot be loaded: " + e;
            }
        }
        if (found.stream().anyMatch(type -> type.getEnclosingClass() == null)) {
            found.removeIf(type -> type.getEnclosingClass() != null);
        }
        if (found.isEmpty()) {
            throw new PolicyFailure("it has no class " + (wanted == null ? "" : wanted + " ") + "that implements "
                    + Policy.class.getName() + unloadable);
        }
        if (found.size() > 1) {
            throw new PolicyFailure("it has several policies; add :" + CLASS + "= and one of "
                    + found.stream().map(Class::getName).sorted().collect(Collectors.joining(", ")));
        }
        return found.get(0);
    }

    private static Policy construct(Class<?> type, Parameters parameters) throws ReflectiveOperationException {
        Constructor<?> constructor = Arrays.stream(type.getDeclaredConstructors())
                .filter(each -> each.getParameterCount() == 0
                        || List.of(each.getParameterTypes()).equals(List.of(Parameters.class)))
                .max(Comparator.comparingInt(Constructor::getParameterCount))
                .orElseThrow(() ->
                        new PolicyFailure(type.getName() + " needs a constructor that takes Parameters or nothing"));
        constructor.setAccessible(true);
        Object policy =
                constructor.getParameterCount() == 0 ? constructor.newInstance() : constructor.newInstance(parameters);
        try {
            parameters.requireAllRead(type.getSimpleName());
        } catch (IllegalArgumentException e) {
            throw new PolicyFailure(String.valueOf(e.getMessage()), e);
        }
        return (Policy) policy;
    }

    private static Map<String, byte[]> compile(Path file) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new PolicyFailure("this Java has no compiler; install a JDK, or give the policy as a jar");
        }
        String text = new String(Files.readAllBytes(file), UTF_8).replaceFirst("^\uFEFF", "");
        JavaFileObject source = new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }

            // As with java's own source launcher, the file need not be named after its class.
            @Override
            public boolean isNameCompatible(String simpleName, JavaFileObject.Kind fileKind) {
                return !simpleName.endsWith("-info");
            }
        };
        Map<String, byte[]> classes = new TreeMap<>();
        StringWriter complaints = new StringWriter();
        try (JavaFileManager files = new Collector(compiler.getStandardFileManager(null, null, UTF_8), classes)) {
            List<String> options = List.of("-g", "-proc:none", "-Xmaxerrs", "5");
            if (!compiler.getTask(complaints, files, null, options, null, List.of(source))
                    .call()) {
                throw new PolicyFailure(
                        "it does not compile:\n" + complaints.toString().strip());
            }
        }
        return classes;
    }

    private static final class Collector extends ForwardingJavaFileManager<JavaFileManager> {
        private final Map<String, byte[]> classes;

        Collector(JavaFileManager files, Map<String, byte[]> classes) {
            super(files);
            this.classes = classes;
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                JavaFileManager.Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return new ByteArrayOutputStream() {
                        @Override
                        public void close() {
                            classes.put(className, toByteArray());
                        }
                    };
                }
            };
        }
    }

    private static final class InMemory extends ClassLoader {
        private final Map<String, byte[]> classes;

        InMemory(Map<String, byte[]> classes) {
            super(Policy.class.getClassLoader());
            this.classes = classes;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] code = classes.get(name);
            if (code == null) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, code, 0, code.length);
        }
    }
}
