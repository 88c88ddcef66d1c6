package dev.dagctl.output;

import dev.dagctl.common.Messages;
import dev.dagctl.init.StarterProject;
import dev.dagctl.output.text.TerminalStyle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Formats the result of {@code init}: the files that it wrote, and the commands to try next. */
public final class InitView {
    private InitView() {}

    public static String of(StarterProject starter, Path folder, TerminalStyle style) {
        List<String> lines = new ArrayList<>();
        starter.written()
                .forEach(file -> lines.add(style.green("wrote") + " "
                        + TerminalStyle.printable(folder.resolve(file).toString())));
        for (Path file : starter.kept()) {
            String advice = file.endsWith(".gitignore") ? "; make sure that it lists .dagctl/" : "";
            lines.add(style.yellow("kept ") + " "
                    + TerminalStyle.printable(folder.resolve(file) + ", which exists" + advice));
        }
        lines.add("\n" + style.bold("Try it, with no account:"));
        if (!folder.toString().isEmpty()) {
            lines.add("  cd " + TerminalStyle.printable(Messages.shellQuote(folder)));
        }
        lines.add("""
                  dagctl test
                  dagctl sql --local sql/sample.sql
                  dagctl deploy --local --yes
                  dagctl run-root example --local
                  dagctl check --local

                dagctl test passes as it is, and needs no set-up.
                For Snowflake, put -c CONNECTION in place of --local.
                The workflows need YOUR-ORG replaced before they can run.""");
        return String.join("\n", lines);
    }
}
