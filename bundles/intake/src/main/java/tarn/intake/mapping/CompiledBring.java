package tarn.intake.mapping;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.ValueKind;
import tarn.kit.json.BringExpression;
import tarn.kit.json.BringExpression.BringTerm;

/** A {@link BringExpression}, compiled for evaluation on the {@link CurrentMessage}. */
final class CompiledBring {
    private final String text;
    private final List<BringTerm> terms;
    private final TermEvaluator[] evaluators;
    private final @Nullable CompiledPath singlePath;

    private interface TermEvaluator {
        /** False if the message has no such value. */
        boolean evaluate(CurrentMessage message, int from, int fallbackNode, MutableValue into) throws IOException;
    }

    CompiledBring(String text) {
        this.text = text;
        terms = text.isEmpty()
                ? List.of()
                : BringExpression.parseWithFunctions(text).terms();
        evaluators = terms.stream().map(CompiledBring::compile).toArray(TermEvaluator[]::new);
        singlePath = terms.size() == 1 && terms.get(0) instanceof BringExpression.KeyPath path
                ? new CompiledPath(path.keys())
                : null;
    }

    private static TermEvaluator compile(BringTerm term) {
        if (term instanceof BringExpression.TextLiteral literal) {
            MutableValue constant = MutableValue.of(literal.text());
            return (message, from, fallbackNode, into) -> {
                into.set(constant);
                return true;
            };
        }
        if (term instanceof BringExpression.KeyPath keys) {
            CompiledPath path = new CompiledPath(keys.keys());
            return (message, from, fallbackNode, into) -> {
                int node = path.find(message.tape, from);
                boolean tryFallback = node == MessageTape.MISSING && fallbackNode != from;
                return readNode(message, tryFallback ? path.find(message.tape, fallbackNode) : node, into);
            };
        }
        if (term instanceof BringExpression.BarePayload) {
            return (message, from, fallbackNode, into) -> readNode(message, payloadNode(message, from), into);
        }
        if (term instanceof BringExpression.TopicLevel topic) {
            return (message, from, fallbackNode, into) -> readText(message.topicLevel(topic.level()), into);
        }
        return (message, from, fallbackNode, into) -> {
            String name = term instanceof BringExpression.WholeTopic ? message.topic() : message.measurement;
            return !name.isEmpty() && readText(name, into);
        };
    }

    /** In a list of bare readings, each is a payload. */
    private static int payloadNode(CurrentMessage message, int reading) {
        return message.tape.isScalar(reading) ? reading : message.payload;
    }

    private static boolean readNode(CurrentMessage message, int node, MutableValue into) throws IOException {
        if (node != MessageTape.MISSING) {
            message.tape.readValue(node, into);
        }
        return node != MessageTape.MISSING;
    }

    private static boolean readText(@Nullable String value, MutableValue into) {
        if (value != null) {
            into.set(ValueKind.TEXT, value);
        }
        return value != null;
    }

    /** Whether it has the same value for every message. */
    boolean isConstant() {
        return terms.stream().allMatch(BringExpression.TextLiteral.class::isInstance);
    }

    boolean uses(Class<? extends BringTerm> type) {
        return terms.stream().anyMatch(type::isInstance);
    }

    boolean usesTopic() {
        return uses(BringExpression.WholeTopic.class) || uses(BringExpression.TopicLevel.class);
    }

    /** The last key if the expression is a single path, and otherwise null. */
    @Nullable
    String lastKey() {
        return singlePath == null ? null : singlePath.key(singlePath.length() - 1);
    }

    /** The node that a single path or {@code payload()} selects, and otherwise {@link MessageTape#MISSING}. */
    int findNode(CurrentMessage message, int from) {
        if (singlePath != null) {
            return singlePath.find(message.tape, from);
        }
        boolean payload = terms.size() == 1 && terms.get(0) instanceof BringExpression.BarePayload;
        return payload ? payloadNode(message, from) : MessageTape.MISSING;
    }

    /**
     * Looks each path up from one node, and failing that from the fallback node. False if a path is found in neither.
     */
    boolean evaluate(CurrentMessage message, int from, int fallbackNode, MutableValue into, ReusableCharBuffer joined)
            throws IOException {
        if (evaluators.length == 1) {
            return evaluators[0].evaluate(message, from, fallbackNode, into);
        }
        joined.clear();
        for (TermEvaluator term : evaluators) {
            if (!term.evaluate(message, from, fallbackNode, into) || into.isNull()) {
                return false;
            }
            into.appendTo(joined);
        }
        into.set(ValueKind.TEXT, joined.array(), 0, joined.length());
        return evaluators.length > 0;
    }

    @Override
    public String toString() {
        return text;
    }
}
