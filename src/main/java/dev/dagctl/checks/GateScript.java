package dev.dagctl.checks;

import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.parse.GeneratedSql;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Generates the body of a gate: a task that fails when a data-quality rule is violated. It is plain Snowflake
 * Scripting, and needs no privilege beyond reading the tables that it checks. An exception's message must be a
 * constant, so the block builds a second block with the observed values in its message, and executes that.
 */
public final class GateScript {
    private static final String SEPARATOR = "; ";

    private GateScript() {}

    public static Sql of(List<TableCheck> checks) {
        List<Sql> steps = checks.stream()
                .flatMap(check ->
                        check.rules().stream().map(rule -> step(check, RuleMeasurement.of(check.table(), rule))))
                .toList();
        return Sql.of("""
                DECLARE
                  gate_failures VARCHAR DEFAULT '';
                  gate_block VARCHAR;
                BEGIN
                %s
                  IF (gate_failures <> '') THEN
                    gate_block := 'DECLARE gate_closed EXCEPTION (-20001, ''' || SUBSTR(gate_failures, %s)
                      || '''); BEGIN RAISE gate_closed; END';
                    EXECUTE IMMEDIATE :gate_block;
                  END IF;
                END\
                """, Sql.join("\n", steps), Sql.number(SEPARATOR.length() + 1L));
    }

    public static boolean isGate(String body) {
        return GeneratedSql.startsWith(body, "DECLARE gate_failures");
    }

    /** The tokens of a gate's body, with the double quotes that earlier versions put in its messages removed. */
    public static String withoutQuotesInMessages(String body) {
        return Lexer.tokens(body).stream()
                .map(Token::text)
                .map(text ->
                        text.startsWith("'" + SEPARATOR) && text.contains(" breaks ") ? text.replace("\"", "") : text)
                .collect(Collectors.joining(" "));
    }

    private static Sql step(TableCheck check, RuleMeasurement measurement) {
        String prefix = "%s%s breaks %s: ".formatted(SEPARATOR, check.name(), measurement.label());
        return Sql.of(
                """
                  SELECT :gate_failures || CASE
                    WHEN observed IS NULL THEN %s
                    WHEN %s THEN %s || %s
                    ELSE '' END
                  INTO :gate_failures FROM (
                %s);\
                """,
                inMessage(prefix + measurement.nullDescription()),
                measurement.violationCondition(),
                inMessage(prefix),
                observed(measurement),
                measurement.query());
    }

    private static Sql observed(RuleMeasurement measurement) {
        return switch (measurement.unit()) {
            case ROWS -> Sql.of("TO_VARCHAR(observed) || IFF(observed = 1, ' row', ' rows')");
            case PERCENT -> Sql.of("TO_VARCHAR((FLOOR(observed * 100) / 100)::NUMBER(5, 2)) || '%%'");
            case SECONDS -> Sql.of("""
                    CASE WHEN observed < 120 THEN TO_VARCHAR(observed::NUMBER(18, 1)) || 's'
                          WHEN observed < 7200 THEN TO_VARCHAR((observed / 60)::NUMBER(18, 1)) || 'm'
                          ELSE TO_VARCHAR((observed / 3600)::NUMBER(18, 1)) || 'h' END\
                    """);
        };
    }

    /**
     * Escapes text twice: for this block, and for the message literal in the second block, which may not contain double
     * quotes.
     */
    private static Sql inMessage(String text) {
        String literal = Sql.literal(text.replace("\"", "")).toString();
        return Sql.literal(literal.substring(1, literal.length() - 1));
    }
}
