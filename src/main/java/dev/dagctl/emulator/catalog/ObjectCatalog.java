package dev.dagctl.emulator.catalog;

import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of all objects in the account. Its monitor is the only lock on metadata; no query runs while it is held.
 */
public final class ObjectCatalog {
    public static final String ORGANIZATION = "DAGCTL";
    public static final String ACCOUNT_LOCATOR = "LOCAL";
    public static final String DEFAULT_USER = "LOCAL_USER";
    static final String DEFAULT_WAREHOUSE = "LOCAL_WH";
    public static final String ACCOUNTADMIN = "ACCOUNTADMIN";
    public static final String PUBLIC = "PUBLIC";

    /** Orders by database, schema and name, as SHOW does. */
    public static final Comparator<List<String>> BY_PATH = (left, right) -> {
        for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
            int order = left.get(i).compareTo(right.get(i));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(left.size(), right.size());
    };

    private static final String TABLE = "objects";

    private final Map<CatalogKind, NavigableMap<List<String>, CatalogEntry>> entries = new EnumMap<>(CatalogKind.class);
    private final Map<String, CatalogEntry> byId = new HashMap<>();
    private final TaskIndex tasks = new TaskIndex();

    /** The entry that each changed key had before the current change, kept for rolling back. */
    private final Map<ObjectKey, Optional<CatalogEntry>> previousEntries = new LinkedHashMap<>();

    private final CatalogStore store;
    private final InstantSource clock;
    private boolean changing;
    private BiConsumer<ObjectKey, Optional<CatalogEntry>> listener = (key, old) -> {};

    public ObjectCatalog(CatalogStore store, InstantSource clock) {
        this.store = store;
        this.clock = clock;
        store.takeRows(TABLE, CatalogEntry.class).forEach(entry -> set(entry.key(), entry));
        if (find(ObjectKey.ACCOUNT).isEmpty()) {
            atomically(() -> InitialObjects.entries(now()).forEach(this::put));
        }
    }

    public Instant now() {
        return clock.instant();
    }

    public synchronized Optional<CatalogEntry> find(ObjectKey key) {
        return Optional.ofNullable(entriesOf(key.kind()).get(key.path()));
    }

    public synchronized Optional<CatalogEntry> findById(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** Returns an object that is expected to exist, and throws Snowflake's error if it does not. */
    public CatalogEntry get(ObjectKey key) {
        return find(key).orElseThrow(() -> SqlErrors.doesNotExist(key));
    }

    /** Finds the object that uses this name. Tables, views, dynamic tables and streams share one namespace. */
    public synchronized Optional<CatalogEntry> findInNamespace(ObjectKey key) {
        if (!CatalogKind.READABLE.contains(key.kind())) {
            return find(key);
        }
        return CatalogKind.READABLE.stream()
                .map(kind -> entriesOf(kind).get(key.path()))
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** Lists the objects of one kind in an account, database or schema, sorted by name. */
    public synchronized List<CatalogEntry> list(CatalogKind kind, ObjectKey container) {
        List<String> prefix = container.path();
        List<CatalogEntry> found = new ArrayList<>();
        for (CatalogEntry entry : entriesOf(kind).tailMap(prefix, true).values()) {
            List<String> path = entry.key().path();
            if (path.size() < prefix.size() || !path.subList(0, prefix.size()).equals(prefix)) {
                break;
            }
            found.add(entry);
        }
        return found;
    }

    /** Lists the root tasks that are started. */
    public synchronized List<CatalogEntry> startedRoots() {
        return tasks.startedRoots().stream().map(this::get).toList();
    }

    /** The caller must hold the catalog's monitor while it uses the index. */
    TaskIndex tasks() {
        return tasks;
    }

    /** Lists a database or schema together with all objects in it. */
    public synchronized List<CatalogEntry> listRecursively(ObjectKey container) {
        List<CatalogEntry> found = new ArrayList<>();
        find(container).ifPresent(found::add);
        for (CatalogKind kind : CatalogKind.values()) {
            if (kind.nameParts() > container.path().size()) {
                found.addAll(list(kind, container));
            }
        }
        return found;
    }

    /** Runs the work atomically: if it throws, its changes are rolled back. Other threads see them only once saved. */
    public synchronized <T> T atomicallyGet(Supplier<T> work) {
        if (changing) {
            return work.get();
        }
        changing = true;
        try {
            T result = work.get();
            store.append(previousEntries.keySet().stream()
                    .map(key -> new CatalogStore.RowChange(
                            TABLE, key.storedId(), find(key).orElse(null)))
                    .toList());
            previousEntries.forEach(listener);
            previousEntries.clear();
            return result;
        } finally {
            previousEntries.forEach((key, old) -> set(key, old.orElse(null)));
            previousEntries.clear();
            changing = false;
        }
    }

    /**
     * Sets the listener that is called after each saved change, with each key and its previous entry, while the monitor
     * is held.
     */
    public synchronized void onChange(BiConsumer<ObjectKey, Optional<CatalogEntry>> newListener) {
        listener = newListener;
    }

    public void atomically(Runnable work) {
        atomicallyGet(() -> {
            work.run();
            return true;
        });
    }

    public void put(CatalogEntry entry) {
        atomically(() -> {
            previousEntries.putIfAbsent(entry.key(), find(entry.key()));
            set(entry.key(), entry);
        });
    }

    public void remove(ObjectKey key) {
        atomically(() -> {
            previousEntries.putIfAbsent(key, find(key));
            set(key, null);
        });
    }

    /** Returns the action that puts every object back as it is now. */
    public synchronized Runnable saveState() {
        Map<ObjectKey, CatalogEntry> saved = new HashMap<>();
        allEntries().forEach(entry -> saved.put(entry.key(), entry));
        return () -> atomically(() -> {
            allEntries().stream()
                    .filter(entry -> !entry.equals(saved.get(entry.key())))
                    .forEach(entry -> remove(entry.key()));
            saved.values().stream().filter(entry -> find(entry.key()).isEmpty()).forEach(this::put);
        });
    }

    private List<CatalogEntry> allEntries() {
        return entries.values().stream()
                .flatMap(ofKind -> ofKind.values().stream())
                .toList();
    }

    private void set(ObjectKey key, @Nullable CatalogEntry entry) {
        CatalogEntry old = entry == null
                ? entriesOf(key.kind()).remove(key.path())
                : entriesOf(key.kind()).put(key.path(), entry);
        if (old != null) {
            byId.remove(old.id(), old);
        }
        if (entry != null) {
            byId.put(entry.id(), entry);
        }
        if (key.kind() == CatalogKind.TASK) {
            tasks.update(key, old, entry);
        }
    }

    private NavigableMap<List<String>, CatalogEntry> entriesOf(CatalogKind kind) {
        return entries.computeIfAbsent(kind, unused -> new TreeMap<>(BY_PATH));
    }
}
