package org.dandori.manager.core.lifecycle;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Tells the parts above of something, without knowing them. They hear at once, in the order that they were made. */
public final class Hook<T> {
    private final List<Consumer<T>> listeners = new ArrayList<>();

    public void listen(Consumer<T> listener) {
        listeners.add(listener);
    }

    public void send(T subject) {
        for (Consumer<T> listener : listeners) {
            listener.accept(subject);
        }
    }

    /** Asks the parts above, until one says yes. */
    public static final class Question<T> {
        private Predicate<T> any = subject -> false;

        public void listen(Predicate<T> listener) {
            any = any.or(listener);
        }

        public boolean ask(T subject) {
            return any.test(subject);
        }
    }
}
