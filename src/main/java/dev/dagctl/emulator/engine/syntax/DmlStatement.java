package dev.dagctl.emulator.engine.syntax;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The syntax tree of a statement that changes the rows of tables. */
public sealed interface DmlStatement {
    Target target();

    record Target(TableSource.Table table, @Nullable String alias) {}

    record Insert(Target target, boolean overwrite, List<SqlExpression.Name> columns, SqlQuery rows)
            implements DmlStatement {}

    /**
     * INSERT ALL or INSERT FIRST.
     *
     * @param otherwise the clauses after ELSE, or all of them if there is no WHEN
     */
    record MultiInsert(boolean overwrite, boolean firstOnly, List<When> branches, List<Into> otherwise, SqlQuery rows)
            implements DmlStatement {
        public List<Into> clauses() {
            return Stream.concat(branches.stream().flatMap(branch -> branch.clauses().stream()), otherwise.stream())
                    .toList();
        }

        @Override
        public Target target() {
            return clauses().get(0).target();
        }
    }

    record When(SqlExpression condition, List<Into> clauses) {}

    /** An INTO clause of a multi-table INSERT. Without values, it takes all columns of the query. */
    record Into(Target target, List<SqlExpression.Name> columns, List<SqlExpression> values) {}

    record Update(
            Target target,
            List<Assignment> assignments,
            @Nullable TableSource from,
            @Nullable SqlExpression where) implements DmlStatement {}

    record Delete(
            Target target,
            @Nullable TableSource using,
            @Nullable SqlExpression where) implements DmlStatement {}

    record Truncate(Target target, boolean ifExists) implements DmlStatement {}

    record Merge(Target target, TableSource using, SqlExpression on, List<Branch> branches) implements DmlStatement {}

    record Assignment(SqlExpression.Name column, SqlExpression value) {}

    /** A WHEN clause of a MERGE. Columns and values are paired by position, unless an INSERT names no columns. An UPDATE or INSERT without values is ALL BY NAME. */
    record Branch(
            Action action,
            @Nullable SqlExpression condition,
            List<SqlExpression.Name> columns,
            List<SqlExpression> values) {}

    enum Action {
        INSERT,
        UPDATE,
        DELETE
    }
}
