package dev.dagctl;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.implement;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.dagctl.kinds.DataKind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each package may use those listed, and whatever they may use. */
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            Map.entry("sql", List.of()),
            Map.entry("model", List.of("sql")),
            Map.entry("kinds", List.of("model")),
            Map.entry("definition", List.of("kinds")),
            Map.entry("plan", List.of("kinds")),
            Map.entry("account", List.of("kinds")),
            Map.entry("release", List.of("plan", "account")),
            Map.entry("operate", List.of("release")),
            Map.entry("onboard", List.of("definition", "operate")),
            Map.entry("render", List.of("onboard")),
            Map.entry("cli", List.of("render", "standin")),
            Map.entry("standin", List.of()));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.dagctl");

    @Test
    void packagesUseOnlyWhatLiesBelowThem() {
        for (String user : MAY_USE.keySet()) {
            Set<String> forbidden = new TreeSet<>(MAY_USE.keySet());
            removeReachable(user, forbidden);
            noClasses()
                    .that()
                    .resideInAPackage(path(user))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(
                            forbidden.stream().map(ArchitectureTest::path).toArray(String[]::new))
                    .allowEmptyShould(true)
                    .check(CLASSES);
        }
    }

    @Test
    void eachLibraryHasOneHome() {
        onlyIn("org.yaml..", "definition");
        onlyIn("org.jgrapht..", "model");
        onlyIn("picocli..", "cli");
        onlyIn("org.duckdb..", "standin");
        onlyIn("net.snowflake..", "account");
    }

    @Test
    void thePlannerSeesNoFileConnectionOrClock() {
        noClasses()
                .that()
                .resideInAPackage(path("plan"))
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java\\.(io|nio\\.file|net|sql)\\..*|java\\.time\\.(Clock|InstantSource)")
                .allowEmptyShould(true)
                .check(CLASSES);
    }

    @Test
    void planningAndReleasingNameNoKindButTheTask() {
        noClasses()
                .that()
                .resideInAnyPackage(path("plan"), path("release"))
                .should()
                .dependOnClassesThat(implement(DataKind.class))
                .check(CLASSES);
    }

    @Test
    void noTwoClassesOfTheClientShareAName() {
        assertThat(CLASSES.that(resideOutsideOfPackage(path("standin"))))
                .filteredOn(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filteredOn(name -> !name.equals("package-info"))
                .doesNotHaveDuplicates();
    }

    private static void onlyIn(String library, String home) {
        noClasses()
                .that()
                .resideOutsideOfPackage(path(home))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .allowEmptyShould(true)
                .check(CLASSES);
    }

    private static void removeReachable(String from, Set<String> packages) {
        packages.remove(from);
        MAY_USE.get(from).forEach(used -> removeReachable(used, packages));
    }

    private static String path(String name) {
        return "dev.dagctl." + name + "..";
    }
}
