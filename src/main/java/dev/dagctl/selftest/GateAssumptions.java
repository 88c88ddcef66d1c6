package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.kinds.GateTask;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.TreeSet;

/** Assumptions that a gate task evaluates every kind of rule correctly, both when it passes and when it fails. */
final class GateAssumptions {

    static final List<Assumption> ALL = List.of(
            required(
                            "gate-open",
                            "A gate with every kind of rule succeeds when all rules pass",
                            "SUCCEEDED",
                            context -> {
                                TaskRun run = runGate(context, "open_gate", rules(context, "open_gate", true));
                                return run.state() == RunState.SUCCEEDED
                                        ? run.state()
                                        : run.state() + ": " + run.error();
                            })
                    .usedBy("gates, and the same measurements in check"),
            required(
                            "gate-closed",
                            "A gate fails when a rule of every kind is violated, and its error names each rule",
                            "[FAILED, []]",
                            context -> {
                                List<DataRule> rules = rules(context, "closed_gate", false);
                                TaskRun run = runGate(context, "closed_gate", rules);
                                List<String> unnamed = rules.stream()
                                        .map(DataRule::key)
                                        .filter(key -> !run.error().contains("breaks " + key))
                                        .toList();
                                return unnamed.isEmpty()
                                        ? List.of(run.state(), unnamed)
                                        : List.of(run.state(), unnamed, run.error());
                            })
                    .usedBy("gates, and the reason that run-root and history give for a failed gate"));

    private GateAssumptions() {}

    /** Creates the gate's two tables, and returns rules that either all pass or all fail on them. */
    private static List<DataRule> rules(ProbeContext context, String gate, boolean hold) {
        context.defineTable("CREATE", gate + "_input", "AS SELECT n FROM ~.source");
        context.defineTable(
                "CREATE",
                gate + "_table",
                "AS SELECT 1 AS n, n AS id, NULLIF(n, 1) AS absent, '2020-01-01'::TIMESTAMP_NTZ AS seen FROM ~.%s_input"
                        .formatted(gate));
        // A refresh can have a measured duration of zero, so only a negative limit is certain to be exceeded.
        Duration limit = hold ? Duration.ofDays(36_500) : Duration.ofSeconds(-1);
        Identifier column = new Identifier("N");
        return List.of(
                new DataRule.MaxAge(limit),
                new DataRule.MaxDuration(limit),
                new DataRule.MaxSkew(
                        limit, new TreeSet<>(List.of(context.name(gate + "_input"), context.name(gate + "_table")))),
                new DataRule.Newest(new Identifier("SEEN"), limit),
                new DataRule.MinRows(hold ? 2 : 3),
                new DataRule.Coverage(column, context.name("source"), column, BigDecimal.valueOf(hold ? 50 : 51)),
                new DataRule.Unique(List.of(hold ? new Identifier("ID") : column)),
                new DataRule.NotNull(hold ? column : new Identifier("ABSENT")),
                new DataRule.AcceptedValues(column, hold ? List.of("1", "2") : List.of("2")),
                new DataRule.NoRows(
                        "1",
                        new UserSql("SELECT n FROM source WHERE n > " + (hold ? 2 : 1)),
                        context.scratch().schema()));
    }

    private static TaskRun runGate(ProbeContext context, String gate, List<DataRule> rules) {
        PropertyValue body = GateTask.body(List.of(new TableCheck("table", context.name(gate + "_table"), rules)));
        ProbeObject.task(context, gate, body.text()).create();
        TaskRun started = RunAssumptions.execute(context, gate);
        return context.await(
                "a gate to end",
                () -> new TaskHistory(context.transport())
                        .ofTask(started.task(), started.scheduled().minusSeconds(1)).stream()
                                .filter(run -> run.state() == RunState.SUCCEEDED
                                        || run.state().isFailure())
                                .findFirst());
    }
}
