package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.compare.ComparisonOptions;
import dev.dagctl.compare.RowSource;
import dev.dagctl.compare.TableComparer;
import dev.dagctl.compare.TableComparison;
import dev.dagctl.sql.name.Identifier;
import java.util.List;

/** Assumptions that make the comparison of rows exact. Each probe gives the rows added, removed and changed. */
final class ComparisonAssumptions {
    private static final ComparisonOptions BY_KEY =
            ComparisonOptions.DEFAULT.withKey(List.of(new Identifier("K"))).withSamples(1);

    static final List<Assumption> ALL = List.of(
            required(
                    "compare-collation",
                    "COLLATE with an empty specification compares text by its characters, and a join can match NULL keys",
                    "[1, 1, 1]",
                    context -> {
                        context.run(
                                "CREATE TABLE ~.collated_old (k VARCHAR COLLATE 'en-ci', v VARCHAR COLLATE 'en-ci')",
                                "CREATE TABLE ~.collated_new (k VARCHAR COLLATE 'de-ci', v VARCHAR COLLATE 'en-ci')",
                                "INSERT INTO ~.collated_old VALUES (NULL, 'x'), ('b', 'y')",
                                "INSERT INTO ~.collated_new VALUES (NULL, 'X'), ('B', 'y')");
                        return counts(context, "SELECT * FROM ~.collated_old", "SELECT * FROM ~.collated_new");
                    }),
            required(
                    "compare-values",
                    "A variant's hash ignores the order of its keys, NaN equals NaN, and floats can be grouped by a window",
                    "[1, 0, 0]",
                    context -> counts(
                            context,
                            "SELECT 1 AS k, PARSE_JSON('{\"a\":1,\"b\":2}') AS v, 'NaN'::FLOAT AS n, 0.3::FLOAT AS f",
                            "SELECT 1 AS k, PARSE_JSON('{\"b\":2,\"a\":1}') AS v, 'NaN'::FLOAT AS n,"
                                    + " 0.1::FLOAT + 0.2::FLOAT AS f FROM VALUES (1), (2)")));

    private ComparisonAssumptions() {}

    private static List<Long> counts(ProbeContext context, String before, String after) {
        TableComparison result = new TableComparer(context.transport())
                .compare(RowSource.query(context.sql(before)), RowSource.query(context.sql(after)), BY_KEY);
        return List.of(result.added(), result.removed(), result.changed());
    }
}
