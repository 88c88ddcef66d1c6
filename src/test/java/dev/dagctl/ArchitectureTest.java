package dev.dagctl;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.implement;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.dagctl.kinds.DataKind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each package, with its sub-packages, may use those listed and whatever they may use. */
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            Map.entry("common", List.of()),
            Map.entry("sql", List.of("common")),
            Map.entry("model", List.of("sql")),
            Map.entry("checks", List.of("model")),
            Map.entry("kinds", List.of("checks")),
            Map.entry("definition", List.of("kinds")),
            Map.entry("plan", List.of("kinds")),
            Map.entry("account", List.of("kinds")),
            Map.entry("compare", List.of("account")),
            Map.entry("release", List.of("plan", "account")),
            Map.entry("operate", List.of("release")),
            Map.entry("importer", List.of("definition", "operate")),
            Map.entry("preview", List.of("release", "compare")),
            Map.entry("selftest", List.of("definition", "operate", "compare")),
            Map.entry("testing", List.of("definition", "operate", "compare")),
            Map.entry("init", List.of("definition")),
            Map.entry("output", List.of("preview", "importer", "testing", "selftest", "init")),
            Map.entry("cli", List.of("output", "emulator")),
            Map.entry("emulator", List.of()));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages("dev.dagctl");

    @Test
    void everyPackageHasAPlaceInTheLayers() {
        assertThat(CLASSES.getPackage("dev.dagctl").getSubpackages())
                .map(JavaPackage::getRelativeName)
                .containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
    }

    @Test
    void packagesUseOnlyLowerLayers() {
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
                    .check(CLASSES);
        }
    }

    @Test
    void noPackagesOrSubPackagesFormACycle() {
        slices().matching("dev.dagctl.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void eachLibraryIsUsedInOnePackage() {
        onlyIn("org.yaml..", "definition.yaml");
        onlyIn("org.jgrapht..", "common");
        onlyIn("picocli..", "cli");
        onlyIn("com.samskivert..", "output.text");
        onlyIn("org.duckdb..", "emulator");
        onlyIn("net.snowflake..", "account");
    }

    @Test
    void thePlannerAndAllThatItUsesDoNoIo() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        path("plan"), path("kinds"), path("checks"), path("model"), path("sql"), "dev.dagctl.common")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(String.join(
                        "|",
                        "dev\\.dagctl\\.common\\.system\\..*",
                        "java\\.(nio\\.file|nio\\.channels|sql|net\\.http)\\..*",
                        "java\\.io\\.(File.*|.*Stream|.*Reader|.*Writer|Console)",
                        "java\\.net\\.(.*Socket|URL|.*Connection|InetAddress)",
                        "java\\.lang\\.(System|Runtime|Process.*)",
                        "java\\.time\\.(Clock|InstantSource)"))
                .orShould()
                .callMethodWhere(target(name("now")))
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
        assertThat(CLASSES.that(resideOutsideOfPackage(path("emulator"))))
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
