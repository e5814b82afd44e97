package tarn.api.command;

/** What a caller may do. Each right includes those before it. */
public enum Right {
    READER,
    WRITER,
    ADMIN;

    public boolean includes(Right needed) {
        return compareTo(needed) >= 0;
    }
}
