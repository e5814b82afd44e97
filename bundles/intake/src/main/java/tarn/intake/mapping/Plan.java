package tarn.intake.mapping;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.load.Mapping;
import tarn.intake.json.BodyReader;
import tarn.intake.rows.Target;

/** A mapping with its expressions parsed. Any number of threads may share it. */
public final class Plan {
    final Mapping mapping;
    final Expression dbms;
    final Expression table;
    final Expression source;
    final Expression readings;

    /** The steps of each row that a reading gives. Never empty. */
    final List<List<Step>> sets = new ArrayList<>();

    /** Whether all readings go to the same place. */
    final boolean oneTarget;

    /** A rule, and its fallback if that is a constant. */
    record Step(
            Mapping.Rule rule, Expression bring, @Nullable Value constant) {
        boolean appliesTo(Target target) {
            return (rule.dbms().isEmpty() || rule.dbms().equals(target.dbms()))
                    && (rule.table().isEmpty() || rule.table().equals(target.table()));
        }
    }

    public Plan(Mapping mapping) {
        this.mapping = mapping;
        dbms = new Expression(mapping.dbms());
        table = new Expression(mapping.table());
        source = new Expression(mapping.source());
        readings = new Expression(mapping.readings());
        oneTarget = dbms.constant() && table.constant() && source.constant();
        sets.add(new ArrayList<>());
        for (Mapping.Rule rule : mapping.rules()) {
            while (sets.size() <= rule.set()) {
                sets.add(new ArrayList<>());
            }
            Value constant = rule.fallback() instanceof Mapping.Constant fixed ? Value.of(fixed.value()) : null;
            sets.get(rule.set()).add(new Step(rule, new Expression(rule.bring()), constant));
        }
    }

    /** Reads messages that were sent to a target, whose names may be empty. */
    public BodyReader reader(Target sentTo, Blobs blobs, long arrival) {
        return (bodies, syntax, pass, bad) -> {
            MappedReader reader = new MappedReader(this, sentTo, arrival, blobs, syntax, pass);
            for (int message = 0; message < bodies.size(); message++) {
                bad.inMessage(message);
                reader.read(bodies.get(message), bad);
            }
        };
    }
}
