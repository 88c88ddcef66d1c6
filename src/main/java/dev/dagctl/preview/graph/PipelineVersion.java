package dev.dagctl.preview.graph;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Json;
import dev.dagctl.kinds.Fingerprints;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.plan.OfflineSnapshotBuilder;
import dev.dagctl.plan.TableMoves;
import dev.dagctl.release.PlanningService;
import dev.dagctl.release.preflight.VisibilityCheck;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.SqlRewriter;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The objects of one side of a preview. An object has the name that this version gives it, and a <i>key</i>, which is its
 * name in the files and so is the same on both sides.
 */
public final class PipelineVersion {
    static final ObjectReference.Namespace TASK = new ObjectReference.Namespace("TASK");

    private final Map<ObjectReference, List<ObjectSpec>> objects = new TreeMap<>();
    private final Set<ObjectId> unreadable;
    private final FormerNames renames;
    private final Map<ObjectReference, ObjectReference> keys = new HashMap<>();
    private final Map<ObjectReference, ObjectReference> ownNames = new HashMap<>();

    private PipelineVersion(Stream<ObjectSpec> specs, Set<ObjectId> unreadable, FormerNames renames) {
        this.unreadable = unreadable;
        this.renames = renames;
        specs.filter(spec -> !GraphSignal.isSignal(spec.id()))
                .map(SignalTasks::withoutSignals)
                .forEach(spec -> objects.computeIfAbsent(referenceTo(spec.id()), unused -> new ArrayList<>())
                        .add(spec));
        renames.objects()
                .forEach((id, former) -> former.stream()
                        .map(PipelineVersion::referenceTo)
                        .filter(old -> objects.containsKey(old) && !objects.containsKey(referenceTo(id)))
                        .findFirst()
                        .ifPresent(old -> {
                            keys.put(old, referenceTo(id));
                            ownNames.put(referenceTo(id), old);
                        }));
    }

    /** The version that these objects make up, where the files declare these renames. */
    public static PipelineVersion of(Stream<ObjectSpec> specs, FormerNames renames) {
        return new PipelineVersion(specs, Set.of(), renames);
    }

    /**
     * Reads what is deployed. Snowflake hides some definitions from all but their owner, such as a procedure's. If the
     * journal says that such an object was deployed as the files have it, the files stand in.
     */
    public static PipelineVersion deployed(Transport transport, Definition definition) {
        PlanningService.PlanInputs inputs = new PlanningService(transport).readDeployed(DesiredState.of(definition));
        DesiredState files = inputs.desiredState();
        AccountSnapshot account = inputs.account();
        Map<ObjectId, ObjectSpec> specs = new TreeMap<>();
        Set<ObjectId> hidden =
                new TreeSet<>(VisibilityCheck.run(transport, files, account).hidden());
        for (ObservedObject observed : account.objects().values()) {
            // If only some files were read, what they lack has not been removed.
            String graph = observed.spec().graph();
            boolean isRemoved = observed.spec().belongsTo(files.project())
                    && (!files.tableSchemas().contains(observed.id().name().schema())
                            || account.listsAsElsewhere(observed.id()))
                    && (definition.wholeFolder()
                            || files.graphs().containsKey(graph)
                            || files.formerNames().graphs().containsValue(graph));
            if (isRemoved || files.declarationOf(observed.id()).isPresent()) {
                specs.put(observed.id(), observed.spec());
                if (!observed.readable()) {
                    hidden.add(observed.id());
                }
            }
        }
        Set<ObjectId> unreadable = new TreeSet<>();
        for (ObjectId id : hidden) {
            ObjectSpec declared = files.objects().get(id);
            if (declared != null) {
                specs.put(id, declared);
            }
            if (declared == null || !Fingerprints.isAsDeployed(declared, account)) {
                unreadable.add(id);
            }
        }
        return new PipelineVersion(specs.values().stream(), unreadable, files.formerNames());
    }

    /** The version of the earlier files, if there are any, as the base of the present ones. */
    public static PipelineVersion earlier(Optional<Definition> base, Definition files) {
        AccountSnapshot deployed =
                base.map(DesiredState::of).map(OfflineSnapshotBuilder::after).orElse(AccountSnapshot.EMPTY);
        return of(
                base.stream().flatMap(Definition::specs),
                new TableMoves(DesiredState.of(files), deployed).withMoves().formerNames());
    }

    /** The renames and moves that lead from this version to the files. */
    public FormerNames renames() {
        return renames;
    }

    public static ObjectReference referenceTo(ObjectId id) {
        return id.isTask() ? new ObjectReference(TASK, id.name()) : ObjectIndex.referenceTo(id);
    }

    public ObjectReference key(ObjectReference ownName) {
        return keys.getOrDefault(ownName, ownName);
    }

    public ObjectReference ownName(ObjectReference key) {
        return ownNames.getOrDefault(key, key);
    }

    /** Returns what this version declares under its own name: one object, or the overloads of a routine. */
    public List<ObjectSpec> declared(ObjectReference ownName) {
        return objects.getOrDefault(ownName, List.of());
    }

    public Optional<ObjectSpec> table(QualifiedName ownName) {
        return declared(ObjectReference.table(ownName)).stream().findFirst();
    }

    Stream<ObjectSpec> specs() {
        return objects.values().stream().flatMap(List::stream);
    }

    boolean isUnreadable(ObjectSpec object) {
        return unreadable.contains(object.id());
    }

    /** Returns a task's body, with the values of its graph's config in place. */
    UserSql body(ObjectSpec task) {
        UserSql body = new UserSql(task.text(TaskKind.BODY).orElse(""));
        return new SqlRewriter(body, task.name().schema())
                .replaceTaskCalls(path -> configValue(task, path))
                .sql();
    }

    private Sql configValue(ObjectSpec task, String path) {
        Optional<JsonNode> value = specs().filter(root -> root.id().isTask()
                        && root.edges().isRoot()
                        && root.graph().equals(task.graph())
                        && root.name().schema().equals(task.name().schema()))
                .flatMap(root -> root.text("config").stream())
                .findFirst()
                .map(Json::parse)
                .map(config -> path.isEmpty()
                        ? config
                        : config.at("/" + path.replaceAll("[.\\[]", "/").replace("]", "")))
                .filter(found -> !found.isMissingNode() && !found.isNull());
        return value.map(found -> Sql.literal(found.isValueNode() ? found.asText() : found.toString()))
                .orElse(Sql.of("(NULL::VARCHAR)"));
    }
}
