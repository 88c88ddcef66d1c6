package dev.dagctl.output.text;

import dev.dagctl.common.Messages;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Builds a GitHub Markdown document within a size limit. Users' text must be added as code, so that it cannot create
 * links or mentions.
 */
public final class MarkdownDocument {
    private static final Pattern BACKTICKS = Pattern.compile("`+");

    /** GitHub colours a line of a diff by its first character. */
    private static final Pattern INDENTED_SIGN = Pattern.compile("(?m)^( +)([-+~!]) ");

    /** GitHub allows 65,536 characters. The rest is left for text that a workflow adds. */
    private static final int MAX_BYTES = 60_000;

    private static final int MAX_INLINE = 800;

    /** The bytes reserved in each block for its fences, its summary and the note that it was truncated. */
    private static final int BLOCK_OVERHEAD = 200;

    private final List<String> blocks = new ArrayList<>();
    private final String command;
    private int remainingBytes = MAX_BYTES;

    /**
     * Starts an empty document.
     *
     * @param command the dagctl command that shows what had to be left out
     */
    public MarkdownDocument(String command) {
        this.command = Messages.command(command);
    }

    public static String code(String text) {
        return wholeCode(text.length() > MAX_INLINE ? text.substring(0, MAX_INLINE) + "..." : text);
    }

    private static String wholeCode(String text) {
        String line = TerminalStyle.printableLine(text);
        String fence = fence(line, 1);
        String padding = fence.length() > 1 ? " " : "";
        return fence + padding + line + padding + fence;
    }

    /** Adds the block if it fits whole, and otherwise leaves it out. */
    public void add(String block) {
        if (size(block) + 1 <= remainingBytes) {
            blocks.add(block);
            remainingBytes -= size(block) + 1;
        }
    }

    /** Adds as many items as fit in the given share of the remaining space. */
    public void addList(List<String> items, double share) {
        List<String> all = items.stream().map(item -> "- " + item).toList();
        List<String> kept = linesThatFit(all, share, 0);
        if (!all.isEmpty()) {
            add(String.join("\n", kept) + truncationNote(all, kept));
        }
    }

    /**
     * Adds as many lines as fit in the given share of the remaining space. If there is a summary, they are collapsed
     * under it.
     */
    public void addCode(String summary, String language, String text, double share) {
        List<String> all = TerminalStyle.printable(text).lines().toList();
        String fence = fence(text, 3);
        List<String> kept = linesThatFit(all, share, 2 * fence.length());
        String block = (kept.isEmpty() ? "" : "%s%s\n%s\n%s".formatted(fence, language, String.join("\n", kept), fence))
                + truncationNote(all, kept);
        if (!all.isEmpty()) {
            add(
                    summary.isEmpty()
                            ? block
                            : "<details><summary>%s</summary>\n\n%s\n\n</details>".formatted(summary, block));
        }
    }

    /** Like {@link #addCode}, for lines that start with an indented {@code +}, {@code -}, {@code ~} or {@code !}. */
    public void addDiff(String summary, String text, double share) {
        addCode(summary, "diff", INDENTED_SIGN.matcher(text).replaceAll("$2$1 "), share);
    }

    public int remainingBytes() {
        return remainingBytes;
    }

    private List<String> linesThatFit(List<String> lines, double share, int reserved) {
        int left = (int) (remainingBytes * share) - BLOCK_OVERHEAD - size(command) - reserved;
        int count = 0;
        for (; count < lines.size() && size(lines.get(count)) <= left; count++) {
            left -= size(lines.get(count));
        }
        return lines.subList(0, count);
    }

    private String truncationNote(List<String> all, List<String> kept) {
        return all.size() == kept.size()
                ? ""
                : "\n\n*Cut to fit a comment: %s left out. %s shows all.*"
                        .formatted(Messages.count(all.size() - kept.size(), "line"), wholeCode(command));
    }

    /** Returns a code fence longer than any run of backticks in the text, so that the text cannot close it. */
    private static String fence(String text, int shortest) {
        int longest = BACKTICKS
                .matcher(text)
                .results()
                .mapToInt(run -> run.end() - run.start())
                .max()
                .orElse(0);
        return "`".repeat(Math.max(shortest, longest + 1));
    }

    /** The size of a line in bytes, including its newline. */
    public static int size(String line) {
        return line.getBytes(StandardCharsets.UTF_8).length + 1;
    }

    @Override
    public String toString() {
        return String.join("\n\n", blocks);
    }
}
