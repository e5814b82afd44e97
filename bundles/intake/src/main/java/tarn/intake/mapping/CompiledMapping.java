package tarn.intake.mapping;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.intake.decode.BodyReader;
import tarn.intake.rows.TargetTable;

/** A mapping with its expressions parsed. It is thread-safe. */
public final class CompiledMapping {
    final RowMapping mapping;
    final CompiledBring dbms;
    final CompiledBring table;
    final CompiledBring source;
    final CompiledBring readings;

    /** One set of rules for each row that a reading gives. Never empty. */
    final List<List<CompiledRule>> ruleSets = new ArrayList<>();

    /** Whether all readings go to the same database, table and source. */
    final boolean hasFixedTarget;

    /** A rule with its parsed expression, and its fallback value if that is a constant. */
    record CompiledRule(
            ColumnRule definition,
            CompiledBring bring,
            @Nullable MutableValue constantFallback) {
        boolean appliesTo(TargetTable target) {
            return (definition.dbms().isEmpty() || definition.dbms().equals(target.dbms()))
                    && (definition.table().isEmpty() || definition.table().equals(target.table()));
        }
    }

    public CompiledMapping(RowMapping mapping) {
        this.mapping = mapping;
        dbms = new CompiledBring(mapping.dbms());
        table = new CompiledBring(mapping.table());
        source = new CompiledBring(mapping.source());
        readings = new CompiledBring(mapping.readings());
        hasFixedTarget = dbms.isConstant() && table.isConstant() && source.isConstant();
        ruleSets.add(new ArrayList<>());
        for (ColumnRule rule : mapping.rules()) {
            while (ruleSets.size() <= rule.set()) {
                ruleSets.add(new ArrayList<>());
            }
            MutableValue constant =
                    rule.missingValue() instanceof RowMapping.Constant fixed ? MutableValue.of(fixed.value()) : null;
            ruleSets.get(rule.set()).add(new CompiledRule(rule, new CompiledBring(rule.bring()), constant));
        }
    }

    /** A reader for messages that were sent to a target. The target's names may be empty. */
    public BodyReader newReader(TargetTable requestTarget, BlobDirectory blobs, long arrivalMicros) {
        return (bodies, parserConfig, pass, rejected) -> {
            MessageMapper mapper = new MessageMapper(this, requestTarget, arrivalMicros, blobs, parserConfig, pass);
            for (int message = 0; message < bodies.size(); message++) {
                rejected.startMessage(message);
                mapper.read(bodies.get(message), rejected);
            }
        };
    }
}
