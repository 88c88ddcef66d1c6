package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StatementContext;
import dev.dagctl.emulator.engine.model.StoredSequence;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.DmlStatement;
import dev.dagctl.emulator.engine.syntax.QueryParser;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.syntax.TimeTravelClause;
import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.engine.types.SessionParameters;
import dev.dagctl.emulator.engine.types.TimeZoneConverter;
import dev.dagctl.emulator.engine.types.TypeConverter;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Translates one Snowflake statement to DuckDB's SQL. No name written by a user reaches DuckDB: each column gets a
 * generated name that is unique in the statement, so letter case and DuckDB's scoping rules have no effect.
 */
public final class StatementTranslator {
    private static final int MAX_DEPTH = 250;
    private static final Pattern INTERNAL_NAME = Pattern.compile("\\b(n\\d+|t_[0-9a-f]{32})\\b");

    final TableStorage storage;
    final TypeConverter converter;
    final ExpressionTranslator expressions = new ExpressionTranslator(this);
    final QueryTranslator queries = new QueryTranslator(this);
    final FromClauseTranslator sources = new FromClauseTranslator(this);
    final StreamTranslator streams = new StreamTranslator(this);
    final UserFunctionInliner userFunctions = new UserFunctionInliner(this);
    final NanosecondCheck nanoseconds = new NanosecondCheck();

    final ColumnScope topScope;
    /** The common table expressions translated so far, for a part of the statement that is run by itself. */
    final List<String> commonTables = new ArrayList<>();

    private final Instant now;
    private final Map<String, String> labels = new HashMap<>();
    private int depth;

    public StatementTranslator(StatementContext context, TableStorage storage) {
        this.storage = storage;
        this.converter =
                new TypeConverter(new TimeZoneConverter(context.timeZone()), new SessionParameters(context::parameter));
        this.topScope = ColumnScope.top(context);
        this.now = context.now();
    }

    public TranslatedQuery query(String sql) {
        return queries.translate(QueryParser.parse(sql), topScope);
    }

    /** Returns a query that yields one row if the stream has any. */
    public TranslatedQuery anyRowQuery(ResolvedRelation.StreamChanges stream, QualifiedName name) {
        return new TranslatedQuery(
                "SELECT true FROM (" + streams.translate(stream, name).sql() + ") LIMIT 1",
                List.of(OutputColumn.of("any", ColumnType.BOOLEAN)));
    }

    public TranslatedDml dml(DmlStatement statement) {
        return new DmlTranslator(this, topScope).translate(statement);
    }

    public TypedSql expression(String sql) {
        return expression(sql, topScope);
    }

    TypedSql expression(String sql, ColumnScope scope) {
        SqlCursor cursor = new SqlCursor(sql);
        SqlExpression expression = new QueryParser(cursor).expressions().expression();
        cursor.expectEnd();
        return expressions.translate(expression, scope);
    }

    /** Returns the time that an AT or BEFORE clause names. */
    public Instant instant(TimeTravelClause clause) {
        return instant(clause, topScope);
    }

    /** Documented: a timestamp without a time zone is in UTC here. */
    Instant instant(TimeTravelClause clause, ColumnScope scope) {
        SqlValue value = expressions.constant(clause.value(), scope);
        ColumnType type = clause.offset() ? TypedSql.COUNT : ColumnType.TIMESTAMP_NTZ;
        Object content = value.content() instanceof OffsetDateTime || value.content() instanceof Instant
                ? value.content()
                : storage.evaluate(cast(value, type)).content();
        Instant time;
        if (content instanceof BigDecimal seconds) {
            time = now.plusSeconds(seconds.intValue());
        } else if (content instanceof LocalDateTime local) {
            time = local.toInstant(ZoneOffset.UTC);
        } else if (content instanceof TemporalAccessor zoned) {
            time = Instant.from(zoned);
        } else {
            throw SqlError.unsupported("time travel to NULL");
        }
        return clause.before() ? time.minusNanos(1) : time;
    }

    public TypedSql cast(SqlValue value, ColumnType type) {
        return converter.cast(TypedSql.of(value), type);
    }

    /** Returns a query that converts the rows for storage in a table with these columns. */
    public String storable(TranslatedQuery rows, List<TableColumn> columns) {
        return new DmlTranslator(this, topScope).storable(rows, columns, columns);
    }

    /** Returns a query that maps a table's rows to other columns, which are matched by name. */
    public String reshaped(StoredTable table, List<TableColumn> columns) {
        return new DmlTranslator(this, topScope).reshaped(table, columns);
    }

    /** Replaces the generated names in a DuckDB error message with the user's names. */
    public String restoreUserNames(String message) {
        return INTERNAL_NAME
                .matcher(message)
                .replaceAll(name -> Matcher.quoteReplacement(labels.getOrDefault(name.group(), "table")));
    }

    /** Returns an expression that takes a new value from the sequence for each row. */
    TypedSql nextValue(StoredSequence sequence) {
        ColumnType type = ColumnType.number(19, 0);
        String value = "CAST((%s) + (%s) * CAST(%s AS HUGEINT) AS BIGINT)"
                .formatted(sequence.start(), sequence.increment(), storage.counter(sequence));
        return new TypedSql("CAST(" + value + " AS " + DuckTypeMapping.duckType(type) + ")", type, null, true);
    }

    Instant now() {
        return now;
    }

    /** Generates a DuckDB name for something that the user knows by this label. */
    String newName(String label) {
        String name = "n" + labels.size();
        labels.put(name, label);
        return name;
    }

    <T> T nested(Supplier<T> part) {
        if (depth >= MAX_DEPTH) {
            throw SqlError.unsupported("expressions, queries and views nested more than " + MAX_DEPTH + " deep");
        }
        depth++;
        try {
            return part.get();
        } finally {
            depth--;
        }
    }
}
