package org.dandori;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.domain.JavaConstructor;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.dandori.internal.threads.Threads;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.TaskEntry;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** The lines between the parts, as docs/internals/architecture.md draws them. */
class ArchitectureTest {
    private static final String[] API = {"org.dandori.table..", "org.dandori.policy..", "org.dandori.task.."};
    private static final String[] SPEC = {
        "org.dandori.table..", "org.dandori.policy..", "org.dandori.task..", "org.dandori.internal.."
    };
    private static final String[] DOMAIN_MANAGER = {
        "org.dandori.manager..",
        "org.dandori.agent..",
        "org.dandori.remote..",
        "org.dandori.files..",
        "org.dandori.dashboard.."
    };
    /** The built-in policies, and the searches that they are made of. */
    private static final String[] POLICIES = {"org.dandori.policies..", "org.dandori.planning.."};

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/test/") && !location.contains("-tests.jar"))
            .importPackages("org.dandori");

    @Test
    void packagesFormNoCycle() {
        slices().matching("org.dandori.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyTheSimulatorAndStartUpSeeTheDomainManager() {
        noClasses()
                .that()
                .resideOutsideOfPackages(DOMAIN_MANAGER)
                .and()
                .resideOutsideOfPackages("org.dandori.simulator..", "org.dandori.startup..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(DOMAIN_MANAGER)
                .check(PRODUCT);
    }

    @Test
    void aPolicyNeedsOnlyTheSpecification() {
        noClasses()
                .that()
                .resideInAnyPackage(POLICIES)
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAPackage("org.dandori..")
                        .and(JavaClass.Predicates.resideOutsideOfPackages(SPEC))
                        .and(JavaClass.Predicates.resideOutsideOfPackages(POLICIES)))
                .check(PRODUCT);
    }

    @Test
    void thePublicApiShowsNoOtherTypeAndIsListedInTheManual() throws IOException {
        String manual = Files.readString(
                Path.of(System.getProperty("dandori.root"), "docs/writing-policies/custom-policies.md"));
        JavaClasses api = PRODUCT.that(JavaClass.Predicates.resideInAnyPackage(API))
                .that(HasModifiers.Predicates.modifier(JavaModifier.PUBLIC));
        assertThat(api.stream().filter(JavaClass::isTopLevelClass))
                .isNotEmpty()
                .allSatisfy(type -> assertThat(manual).contains("`" + type.getSimpleName() + "`"));
        assertThat(api.stream()
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)))
                .allSatisfy(member -> assertThat(member.getAllInvolvedRawTypes())
                        .as(member.getFullName())
                        .filteredOn(type -> type.getPackageName().startsWith("org.dandori"))
                        .allMatch(type -> api.contain(type.getName())));
    }

    @Test
    void theCoreHasNoThreadsClocksOrInputAndOutput() {
        noClasses()
                .that()
                .resideInAPackage("org.dandori.manager.core..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.nio.file..", "java.nio.channels..", "java.net..", "java.sql..", "java.util.concurrent..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, java.time.Clock.class, java.security.SecureRandom.class)
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(java.time.Instant.class, "now")
                .allowEmptyShould(true)
                .check(PRODUCT);
    }

    @Test
    void commandsTakeTheirStreamsAndEnvironmentFromTheContext() {
        noClasses()
                .that()
                .areAssignableTo("org.dandori.cli.Subcommand")
                .should()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .orShould()
                .callMethod(System.class, "getenv")
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .check(PRODUCT);
    }

    @Test
    void threadsComeFromOnePlace() {
        DescribedPredicate<JavaCodeUnitAccess<?>> makesThreads =
                DescribedPredicate.describe("makes threads", access -> {
                    JavaClass owner = access.getTargetOwner();
                    boolean constructs = access.getName().equals(JavaConstructor.CONSTRUCTOR_NAME);
                    boolean pool = owner.isEquivalentTo(Executors.class)
                            || (constructs && owner.isAssignableTo(ThreadPoolExecutor.class));
                    boolean givenFactory = access.getTarget().getRawParameterTypes().stream()
                            .anyMatch(type -> type.isEquivalentTo(ThreadFactory.class));
                    return (pool && !givenFactory)
                            || (constructs
                                    && (owner.isAssignableTo(Thread.class) || owner.isEquivalentTo(Timer.class)));
                });
        assertThat(PRODUCT.stream()
                        .filter(type -> !type.isEquivalentTo(Threads.class))
                        .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
                        .filter(makesThreads)
                        .map(JavaCodeUnitAccess::getDescription))
                .isEmpty();
    }

    @Test
    void eachPartOfTheCoreKnowsOnlyThoseBelowIt() {
        List<String> parts = Stream.of(
                        "output",
                        "state",
                        "input",
                        "lifecycle",
                        "failures",
                        "placement",
                        "limits",
                        "claims",
                        "files",
                        "members",
                        "spawn",
                        "ring",
                        "slurm",
                        "query",
                        "requests")
                .map(part -> "org.dandori.manager.core." + part)
                .toList();
        assertThat(PRODUCT.stream()
                        .map(JavaClass::getPackageName)
                        .filter(name -> name.startsWith("org.dandori.manager.core.")))
                .hasSameElementsAs(parts);
        for (int level = 1; level < parts.size(); level++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(parts.subList(0, level).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(parts.get(level))
                    .check(PRODUCT);
        }
    }

    @Test
    void onlyTheTransitionTableChangesATasksPhase() {
        noClasses()
                .that()
                .doNotHaveFullyQualifiedName(Tasks.class.getName())
                .should()
                .callMethod(TaskEntry.class, "enter", Phase.class)
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsNullMarked() {
        classes()
                .that()
                .haveSimpleName("package-info")
                .should()
                .beAnnotatedWith(NullMarked.class)
                .check(PRODUCT);
        assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
                .allSatisfy(each ->
                        assertThat(each.tryGetPackageInfo()).as(each.getName()).isPresent());
    }
}
