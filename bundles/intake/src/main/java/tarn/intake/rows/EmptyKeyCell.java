package tarn.intake.rows;

import tarn.api.decode.CellWriter;
import tarn.api.decode.ValueKind;

/** The cell of a key that no column can be named after. A row that uses it is bad. */
record EmptyKeyCell(TableRows table) implements CellWriter {
    @Override
    public void put(ValueKind kind, char[] text, int offset, int length) {
        table.rejectEmptyKey();
    }

    @Override
    public void putTime(long micros) {
        table.rejectEmptyKey();
    }

    @Override
    public void putArrivalTime() {
        table.rejectEmptyKey();
    }
}
