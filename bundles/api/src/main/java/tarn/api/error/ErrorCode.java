package tarn.api.error;

import java.util.Arrays;

/** Kinds of failure. Numbers below 1000 are those that AnyLog's clients know. */
public enum ErrorCode {
    BAD_SYNTAX(2, 400),
    FILE_FAILURE(3, 400),
    DATABASE_NOT_CONNECTED(5, 400),
    SQL_FAILURE(16, 400),
    UNKNOWN_TABLE(29, 400),
    NO_TABLE_POLICY(45, 400),
    SQL_NOT_PARSED(46, 400),
    BAD_DATA(67, 400),
    DUPLICATE_POLICY(70, 400),
    BAD_POLICY(87, 400),
    BAD_MSG_CLIENT(124, 400),
    UNKNOWN_COMMAND(141, 400),
    NO_DESTINATION(155, 400),
    WRONG_METHOD(156, 400),
    BAD_OPTION(175, 400),
    NO_OPERATOR(203, 503),
    UNREACHABLE(208, 503),
    /** The bundle or process that would do the work is not in this role, or was stopped. */
    NOT_AVAILABLE(1000, 400),
    UNAUTHENTICATED(1001, 401),
    FORBIDDEN(1002, 403),
    NOT_FOUND(1003, 404),
    TOO_LARGE(1004, 413),
    /** Will pass: overload, start-up, a bundle mid-update, a database restarting. */
    BUSY(1005, 503),
    DISK_FULL(1006, 507),
    /** The caller hung up, or {@code max_time} ran out. */
    CANCELLED(1007, 400),
    OVER_MEMORY_BUDGET(1008, 400),
    /** A column was given another type while the batch was being read; read it again. */
    SCHEMA_CHANGED(1009, 503),
    NEWER_FORMAT(1010, 400),
    UPDATE_REFUSED(1011, 400),
    /** Stored data fails its checksum, or is missing. */
    DAMAGED(1012, 500),
    /** An idempotency key came again with other bytes. */
    KEY_REUSED(1013, 422),
    INTERNAL(1099, 500);

    private final int number;
    private final int httpStatus;

    ErrorCode(int number, int httpStatus) {
        this.number = number;
        this.httpStatus = httpStatus;
    }

    /** The code with this {@code err_code}; a number from a newer peer reads as {@link #INTERNAL}. */
    public static ErrorCode of(int number) {
        return Arrays.stream(values())
                .filter(code -> code.number == number)
                .findFirst()
                .orElse(INTERNAL);
    }

    public int number() {
        return number;
    }

    public int httpStatus() {
        return httpStatus;
    }

    /** Whether the same request may succeed later. */
    public boolean passing() {
        return httpStatus == 503 || httpStatus == 507;
    }
}
