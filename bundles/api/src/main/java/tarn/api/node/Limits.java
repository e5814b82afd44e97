package tarn.api.node;

/** Input past one of these is refused at once. A body is measured after gunzip. */
public record Limits(long bodyBytes, int valueBytes, int nesting, int columns, int tables, int commandBytes) {}
