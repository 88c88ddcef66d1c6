package dev.dagctl.render;

import dev.dagctl.model.Words;
import dev.dagctl.onboard.Starter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What init wrote, and what to type next. */
public final class StarterText {
    private StarterText() {}

    public static String of(Starter starter, Path folder, Style style) {
        List<String> lines = new ArrayList<>();
        starter.written()
                .forEach(file -> lines.add(style.green("wrote") + " "
                        + Style.printable(folder.resolve(file).toString())));
        for (Path file : starter.kept()) {
            String advice = file.endsWith(".gitignore") ? "; see that it lists .dagctl/" : "";
            lines.add(style.yellow("kept ") + " " + Style.printable(folder.resolve(file) + ", which exists" + advice));
        }
        lines.add("\n" + style.bold("Try it, with no account:"));
        if (!folder.toString().isEmpty()) {
            lines.add("  cd " + Style.printable(Words.argument(folder)));
        }
        lines.add("""
                  dagctl sql --local sql/sample.sql
                  dagctl deploy --local --yes
                  dagctl run-root example --local
                  dagctl check --local

                For Snowflake, put -c CONNECTION in place of --local.
                The workflows need YOUR-ORG replaced before they can run.""");
        return String.join("\n", lines);
    }
}
