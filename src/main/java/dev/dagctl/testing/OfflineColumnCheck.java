package dev.dagctl.testing;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.plan.AccountFacts;
import dev.dagctl.plan.BrokenReader;
import dev.dagctl.plan.CompileResults;
import dev.dagctl.plan.CopyColumnCheck;
import dev.dagctl.plan.ObjectChange;
import dev.dagctl.plan.Plan;
import dev.dagctl.release.compile.ColumnCheck;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the column changes and broken readers between two versions of a project, with no account. The earlier version is
 * deployed on an emulator, which then answers the questions that {@link ColumnCheck} would put to the account.
 */
public final class OfflineColumnCheck {
    private OfflineColumnCheck() {}

    /** Whether the columns of anything can be known: the project has sources, or declares all the tables that it uses. */
    public static boolean isPossible(Definition definition) {
        return !definition.sources().isEmpty()
                || (definition.specs().anyMatch(object -> TableKind.isTable(object.id()))
                        && new ProjectCatalog(definition).undeclaredTables().isEmpty());
    }

    /** Whether a source has changed, which can break its readers although the plan is empty. */
    public static boolean sourcesDiffer(Optional<Definition> base, Definition definition) {
        return !base.map(OfflineColumnCheck::sourceSpecs).orElse(List.of()).equals(sourceSpecs(definition));
    }

    private static List<ObjectSpec> sourceSpecs(Definition definition) {
        return definition.sources().stream().map(DataObject::spec).toList();
    }

    /**
     * Compiles what the draft plan affects.
     *
     * @param emulator an empty emulator
     * @param compiled the new version, as compiled on another emulator; only what it finds wrong is reported as an error
     */
    public static CompileResults run(
            Transport emulator,
            Optional<Definition> base,
            Definition definition,
            LocalDeployment compiled,
            AccountSnapshot before,
            Plan draft) {
        base.ifPresent(earlier -> LocalDeployer.deploy(emulator, withSourcesOf(definition, earlier)));
        CompileResults results = base.isEmpty()
                ? CompileResults.NONE
                : ColumnCheck.run(
                        emulator, definition.project(), draft.target().renames().applyTo(before), draft);
        // A reader of something that changes is a hazard, as it is against an account. Any other mistake refuses the
        // plan only if the plan would deploy it.
        List<BrokenReader> brokenReaders = results.brokenReaders().stream()
                .filter(reader -> !compiled.unchecked().containsKey(reader.reader()))
                .toList();
        Set<ObjectId> hazards = SortedCollections.set(Stream.concat(
                        brokenReaders.stream(),
                        CopyColumnCheck.ofPipes(
                                before, draft.target(), new AccountFacts(Set.of(), List.of(), results, false))
                                .brokenReaders()
                                .stream())
                .map(BrokenReader::reader));
        List<Finding> findings = new ArrayList<>();
        Set<ObjectId> changed = SortedCollections.set(draft.changes().stream().map(ObjectChange::id));
        compiled.errors().forEach((object, errors) -> {
            Finding.Severity severity = changed.contains(object) ? Finding.Severity.ERROR : Finding.Severity.WARNING;
            if (!hazards.contains(object)) {
                errors.forEach(error -> findings.add(
                        withPlace(error, severity, "%s does not compile: %s".formatted(object, error.message()))));
            }
        });
        compiled.diagnostics().stream()
                .filter(finding -> !finding.isError())
                .forEach(warning -> findings.add(withPlace(warning, warning.severity(), warning.message())));
        List<ObjectId> unchecked =
                changed.stream().filter(compiled.unchecked()::containsKey).toList();
        unchecked.forEach(object -> findings.add(Finding.note(
                        "unchecked: %s: %s"
                                .formatted(object, compiled.unchecked().get(object)),
                        "")
                .withCode("unchecked")));
        results.findings().stream()
                .filter(finding -> !finding.isError() && finding.code().equals("unchecked"))
                .filter(finding ->
                        unchecked.stream().noneMatch(object -> finding.message().contains(object.toString())))
                .forEach(findings::add);
        return new CompileResults(results.diffs(), brokenReaders, results.uncompilable(), findings);
    }

    /** A deploy does not change sources, so both versions read them as the files describe them now. */
    private static Definition withSourcesOf(Definition definition, Definition earlier) {
        Set<QualifiedName> declared = SortedCollections.set(
                earlier.specs().filter(object -> !object.id().isTask()).map(ObjectSpec::name));
        return earlier.withSources(List.copyOf(SortedCollections.index(
                        Stream.concat(earlier.sources().stream(), definition.sources().stream())
                                .filter(source ->
                                        !declared.contains(source.spec().name())),
                        source -> source.spec().name())
                .values()));
    }

    /** A plan shows only the message of a finding, so that has to say where it is. */
    private static Finding withPlace(Finding finding, Finding.Severity severity, String message) {
        Finding.FileLocation place = finding.fileLocation();
        return new Finding(severity, "%s (%s:%s)".formatted(message, place.file(), place.line()), finding.hint())
                .withCode(finding.code());
    }
}
