package dev.dagctl.cli;

final class ExitCode {
    static final int FINE = 0;
    static final int ERROR = 1;
    static final int CHANGES_PENDING = 2;
    static final int RUN_FAILED = 3;
    static final int LOCKED = 4;

    private ExitCode() {}
}
