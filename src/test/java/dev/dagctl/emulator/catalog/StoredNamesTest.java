package dev.dagctl.emulator.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dagctl.emulator.scheduler.GraphRun;
import dev.dagctl.emulator.scheduler.TaskRun;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks that renaming something in Java cannot change the format of the local store. */
class StoredNamesTest {
    @Test
    void everyStoredRecordComponentHasAnExplicitJsonName() {
        Set<RecordComponent> components = new LinkedHashSet<>();
        Stream.of(CatalogEntry.class, TaskRun.class, GraphRun.class).forEach(root -> collect(root, components));

        assertThat(components)
                .isNotEmpty()
                .filteredOn(component -> !component.getAccessor().isAnnotationPresent(JsonProperty.class))
                .isEmpty();
    }

    @Test
    void anObjectsRowIdIsItsKindAndQuotedName() {
        assertThat(ObjectKey.of(CatalogKind.DYNAMIC_TABLE, "D", "S", "low").storedId())
                .isEqualTo("DYNAMIC_TABLE D.S.\"low\"");
        assertThat(ObjectKey.of(CatalogKind.FUNCTION, "D", "S", "F", "NUMBER, VARCHAR")
                        .storedId())
                .isEqualTo("FUNCTION D.S.F(NUMBER, VARCHAR)");
    }

    private static void collect(Type type, Set<RecordComponent> components) {
        if (type instanceof ParameterizedType generic) {
            Stream.of(generic.getActualTypeArguments()).forEach(argument -> collect(argument, components));
        } else if (type instanceof Class<?> sealed && sealed.isSealed()) {
            Stream.of(sealed.getPermittedSubclasses()).forEach(subclass -> collect(subclass, components));
        } else if (type instanceof Class<?> stored && stored.isRecord()) {
            for (RecordComponent component : stored.getRecordComponents()) {
                // A task graph's entry holds other entries, and each lookup returns new component objects.
                if (components.stream().noneMatch(known -> known.getAccessor().equals(component.getAccessor()))) {
                    components.add(component);
                    collect(component.getGenericType(), components);
                }
            }
        }
    }
}
