package tarn.api.data;

import java.util.Comparator;

/** Orders changes that conflict: by a logical counter, then by the member that made them. The greater one wins. */
public record ChangeStamp(long counter, int member) implements Comparable<ChangeStamp> {
    private static final Comparator<ChangeStamp> ORDER =
            Comparator.comparingLong(ChangeStamp::counter).thenComparingInt(ChangeStamp::member);

    /** Reads {@link #toString}. */
    public static ChangeStamp parse(String text) {
        int dot = text.indexOf('.');
        if (dot < 0) {
            throw new IllegalArgumentException("'" + text + "' is not a counter, a dot and a member");
        }
        return new ChangeStamp(Long.parseLong(text.substring(0, dot)), Integer.parseInt(text.substring(dot + 1)));
    }

    @Override
    public int compareTo(ChangeStamp other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return counter + "." + member;
    }
}
