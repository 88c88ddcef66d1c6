package dev.dagctl.standin.statements;

import dev.dagctl.standin.catalog.Detail;
import dev.dagctl.standin.catalog.Entry;
import dev.dagctl.standin.catalog.Errors;
import dev.dagctl.standin.catalog.Kind;
import dev.dagctl.standin.engine.StoredTable;
import dev.dagctl.standin.engine.Syntax;
import dev.dagctl.standin.engine.TableColumn;
import dev.dagctl.standin.parsing.Cursor;
import dev.dagctl.standin.parsing.Token;
import dev.dagctl.standin.result.Result;
import dev.dagctl.standin.result.SqlError;
import dev.dagctl.standin.statements.QueryContext.Purpose;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Creates tables and views, and changes a table's columns. */
final class Tables {
    private Tables() {}

    static Result create(Request request, Creation creation) {
        Cursor cursor = request.cursor();
        if (creation.alters()) {
            throw SqlError.unsupported("CREATE OR ALTER TABLE");
        }
        creation.readOptions();
        List<Declared> names =
                cursor.at("(") && (cursor.peek(2).is(",") || cursor.peek(2).is(")"))
                        ? Declared.list(cursor)
                        : List.of();
        List<TableColumn> columns = cursor.at("(") ? Syntax.columnDefinitions(cursor) : List.of();
        Optional<Entry> model = Optional.empty();
        boolean clone = cursor.at("CLONE");
        if (columns.isEmpty() && (cursor.accept("LIKE") || cursor.accept("CLONE"))) {
            model = Optional.of(request.access().require(request.access().get(request.key(Kind.TABLE)), "SELECT"));
        }
        creation.readOptions();
        Optional<String> query = model.isEmpty() && cursor.accept("AS") ? Optional.of(cursor.rest()) : Optional.empty();
        cursor.expectEnd();
        if (columns.isEmpty() && model.isEmpty() && query.isEmpty()) {
            throw cursor.unexpected();
        }
        boolean temporary = creation.properties().containsKey("TEMPORARY");
        Optional<Result> moot = temporary ? Optional.empty() : creation.moot();
        if (moot.isPresent()) {
            return moot.get();
        }
        Detail.Table table;
        if (query.isPresent()) {
            table = new Detail.Table(fromQuery(request, names, columns, query.get()), null);
        } else if (clone) {
            StoredTable source = model.flatMap(Entry::stored).orElseThrow();
            table = new Detail.Table(request.freeUnlessKept(request.onEngine(engine -> engine.copy(source))), null);
        } else {
            table = new Detail.Table(StoredTable.empty(model.map(Entry::columns).orElse(columns)), 0L);
        }
        return temporary ? creation.installTemporary(table.stored()) : creation.install(table);
    }

    static Result createView(Request request, Creation creation) {
        Cursor cursor = request.cursor();
        creation.readOptions();
        List<Declared> declared = Declared.list(cursor);
        creation.readOptions();
        cursor.expect("AS");
        String query = cursor.rest();
        String text = request.asWritten(0, cursor.peek().start());
        return creation.moot().orElseGet(() -> {
            Scope scope = Scope.of(request.catalog(), creation.key(), request.role());
            List<TableColumn> columns =
                    Declared.apply(request, declared, query, new QueryContext(request, scope, Purpose.DEFINE));
            Detail.View view = new Detail.View(query, text, columns);
            return request.catalog().changeAndGet(() -> {
                Optional<Entry> old = creation.existing().filter(found -> creation.alters());
                old.ifPresent(found -> request.catalog()
                        .put(found.withProperties(creation.properties()).with(view)));
                return old.isPresent() ? Request.done() : creation.install(view);
            });
        });
    }

    static boolean altersColumns(Cursor cursor) {
        return cursor.at("ADD")
                || cursor.at("RENAME", "COLUMN")
                || (cursor.at("DROP") && !cursor.at("DROP", "CLUSTERING"));
    }

    static void alterColumns(Request request, Entry entry) {
        Cursor cursor = request.cursor();
        StoredTable old = request.access().require(entry).stored().orElseThrow();
        List<TableColumn> columns = new ArrayList<>(old.columns());
        Token verb = cursor.next();
        cursor.accept("COLUMN");
        if (verb.is("RENAME")) {
            int index = indexOf(columns, cursor.identifier());
            cursor.expect("TO");
            TableColumn was = columns.get(index);
            columns.set(
                    index,
                    new TableColumn(
                            cursor.identifier(), was.type(), was.nullable(), was.defaultValue(), was.comment()));
        } else if (verb.is("ADD")) {
            boolean ifNew = cursor.accept("IF", "NOT", "EXISTS");
            cursor.commaSeparated(() -> Syntax.columnDefinition(cursor)).stream()
                    .filter(added -> !ifNew
                            || old.columns().stream()
                                    .noneMatch(column -> column.name().equals(added.name())))
                    .forEach(columns::add);
        } else {
            cursor.commaSeparated(cursor::identifier).forEach(name -> columns.remove(indexOf(columns, name)));
        }
        cursor.expectEnd();
        if (columns.isEmpty()) {
            throw Errors.withUnknownCode(
                    "SQL compilation error:\ncannot drop the last column of table %s", entry.key());
        }
        StoredTable changed = verb.is("RENAME")
                ? new StoredTable(old.storageName(), columns)
                : request.onEngine(engine -> engine.reshape(old, columns, request.context(Purpose.RUN)));
        request.freeUnlessKept(old);
        request.freeUnlessKept(changed);
        request.catalog().change(() -> {
            Entry now = request.catalog().get(entry.key());
            if (!now.stored().equals(Optional.of(old))) {
                throw Errors.withUnknownCode("Table %s was changed by another statement meanwhile.", entry.key());
            }
            request.catalog().put(now.with(new Detail.Table(changed, null)));
        });
    }

    private static StoredTable fromQuery(Request request, List<Declared> names, List<TableColumn> typed, String query) {
        if (!request.hasWarehouse()) {
            throw Errors.noWarehouse();
        }
        List<TableColumn> columns =
                names.isEmpty() ? typed : Declared.apply(request, names, query, request.context(Purpose.DESCRIBE));
        return request.freeUnlessKept(
                request.onEngine(engine -> engine.createAs(columns, query, request.context(Purpose.RUN))));
    }

    private static int indexOf(List<TableColumn> columns, String name) {
        int index = columns.stream().map(TableColumn::name).toList().indexOf(name);
        if (index < 0) {
            throw SqlError.compilation(904, "42000", "invalid identifier '" + name + "'");
        }
        return index;
    }
}
