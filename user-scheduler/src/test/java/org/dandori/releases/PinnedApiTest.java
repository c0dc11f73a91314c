package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Users' policies and tasks were compiled against a release, and must still compile and link. */
class PinnedApiTest {
    private static final Set<String> PACKAGES =
            Set.of("org.dandori.table", "org.dandori.policy", "org.dandori.policy.plan", "org.dandori.task");
    private static final String MUST_IMPLEMENT = ": users implement ";

    private final Set<String> present = new TreeSet<>();

    @Test
    void everyReleasedSignatureIsStillThere() throws IOException {
        Pinned pinned = new Pinned("api");
        ProductClasses.ALL.stream()
                .filter(type -> PACKAGES.contains(type.getPackageName()) && isVisible(type))
                .forEach(this::describe);

        assertThat(pinned.lines())
                .filteredOn(line -> !line.contains(MUST_IMPLEMENT) && !present.contains(line))
                .as("signatures that a release had; keep each beside its replacement")
                .isEmpty();
        assertThat(present)
                .filteredOn(
                        line -> line.contains(MUST_IMPLEMENT) && !pinned.lines().contains(line))
                .filteredOn(line -> pinned.lines().contains(line.split(":", 2)[0] + ": can be extended"))
                .as("methods that users' own classes lack; give each a default")
                .isEmpty();
        pinned.addIfAsked(present);
    }

    private static boolean isVisible(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    private static boolean isVisible(Member member) {
        return (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0 && !member.isSynthetic();
    }

    private void describe(Class<?> type) {
        add(type, type.isInterface() ? "is an interface" : "is a class");
        boolean open = !type.isSealed() && !Modifier.isFinal(type.getModifiers());
        if (open) {
            add(type, "can be extended");
        }
        if (type.getGenericSuperclass() != null) {
            add(type, "extends " + nameOf(type.getGenericSuperclass()));
        }
        Arrays.stream(type.getGenericInterfaces()).forEach(parent -> add(type, "extends " + nameOf(parent)));
        for (Field field : type.getDeclaredFields()) {
            if (isVisible(field)) {
                add(type, modifiers(field) + nameOf(field.getGenericType()) + " " + field.getName());
            }
        }
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            if (isVisible(constructor)) {
                add(type, modifiers(constructor) + "new" + parameters(constructor));
            }
        }
        for (Method method : type.getDeclaredMethods()) {
            if (isVisible(method)) {
                String call = method.getName() + parameters(method);
                add(type, modifiers(method) + nameOf(method.getGenericReturnType()) + " " + call);
                if (open && Modifier.isAbstract(method.getModifiers())) {
                    present.add(nameOf(type) + MUST_IMPLEMENT + call);
                }
            }
        }
    }

    private void add(Class<?> type, String fact) {
        present.add(nameOf(type) + ": " + fact);
    }

    private static String modifiers(Member member) {
        return Modifier.toString(member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC))
                + " ";
    }

    private static String parameters(Executable executable) {
        Type[] thrown = executable.getGenericExceptionTypes();
        return "(" + namesOf(executable.getGenericParameterTypes()) + (executable.isVarArgs() ? "...)" : ")")
                + (thrown.length == 0 ? "" : " throws " + namesOf(thrown));
    }

    private static String namesOf(Type[] types) {
        return Arrays.stream(types).map(PinnedApiTest::nameOf).collect(Collectors.joining(", "));
    }

    private static String nameOf(Type type) {
        return type.getTypeName().replaceAll("org\\.dandori\\.|java\\.(lang|util)\\.", "");
    }
}
