package org.dandori.internal.protocol;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the {@code R} of a {@code Request<R>}. */
public final class Replies {
    private static final ClassValue<Type> TYPES = new ClassValue<>() {
        @Override
        protected Type computeValue(Class<?> request) {
            return Objects.requireNonNull(search(request), request.getName());
        }
    };

    private Replies() {}

    public static Type typeOf(Class<?> request) {
        return TYPES.get(request);
    }

    private static @Nullable Type search(Class<?> type) {
        if (type == Request.class) {
            return type.getTypeParameters()[0];
        }
        for (Type parent : type.getGenericInterfaces()) {
            Class<?> raw = (Class<?>) (parent instanceof ParameterizedType generic ? generic.getRawType() : parent);
            Type found = search(raw);
            if (found instanceof TypeVariable<?> variable && parent instanceof ParameterizedType generic) {
                return generic.getActualTypeArguments()[
                        List.of(raw.getTypeParameters()).indexOf(variable)];
            }
            if (found != null) {
                return found;
            }
        }
        return null;
    }
}
