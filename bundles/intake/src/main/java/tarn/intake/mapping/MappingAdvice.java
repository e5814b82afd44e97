package tarn.intake.mapping;

import java.util.ArrayList;
import java.util.List;
import tarn.intake.text.TextExcerpt;
import tarn.kit.command.SpellingSuggester;

/** Says what to change when a mapping does not fit a message. */
final class MappingAdvice {
    static final String BARE_PAYLOAD = "To take a bare value such as 21.5 or ON, give a column the value payload()";
    static final String NOT_JSON = " " + BARE_PAYLOAD + ". For CSV or line protocol, give the topic a format.";

    /** Comparing spellings is slow, and a message may have any number of keys. */
    private static final int MAX_COMPARED_KEYS = 100;

    /** Any two shorter keys are nearly alike. */
    private static final int MIN_COMPARED_LENGTH = 3;

    private MappingAdvice() {}

    /** Why an expression found nothing. */
    static String describeMissing(CompiledBring bring, CurrentMessage message) {
        String missing = "the message has no " + bring;
        if (!bring.usesTopic()) {
            return missing;
        }
        return message.topic().isEmpty()
                ? missing + " (only POST data and MQTT have a topic)"
                : missing + " (its topic is '" + TextExcerpt.of(message.topic()) + "', and levels count from 0)";
    }

    /** Names a key of the reading that is spelled like the one that is missing. */
    static String suggestKey(CompiledBring bring, MessageTape tape, int reading) {
        String wanted = bring.lastKey();
        if (wanted == null
                || wanted.length() < MIN_COMPARED_LENGTH
                || !tape.isObject(reading)
                || tape.member(reading, wanted) != MessageTape.MISSING) {
            return "";
        }
        List<String> keys = new ArrayList<>();
        for (int member = reading + 1;
                member < tape.end(reading) && keys.size() < MAX_COMPARED_KEYS;
                member = tape.end(member)) {
            keys.add(TextExcerpt.of(tape.name(member)));
        }
        return SpellingSuggester.closest(wanted, keys)
                .map(key -> ", but has [" + key + "]")
                .orElse("");
    }

    /** Suggests {@code readings} if the mapping has none and the message holds a list. */
    static String suggestReadings(CompiledMapping compiled, CurrentMessage message) {
        if (!compiled.mapping.readings().isEmpty()) {
            return "";
        }
        String path = findList(message.tape, message.root, true);
        path = path.isEmpty() ? findList(message.tape, message.root, false) : path;
        return path.isEmpty()
                ? ""
                : ". The message holds a list; for a row per element, use a policy with \"readings\": \"" + path + '"';
    }

    /** The path of the first list that is not empty, or empty text. */
    private static String findList(MessageTape tape, int node, boolean ofObjects) {
        for (int member = node + 1; tape.isObject(node) && member < tape.end(node); member = tape.end(member)) {
            String nested = findList(tape, member, ofObjects);
            boolean list = tape.isArray(member) && tape.end(member) > member + 1;
            if (!nested.isEmpty() || (list && (!ofObjects || tape.isObject(member + 1)))) {
                return "[" + TextExcerpt.of(tape.name(member)) + "]" + nested;
            }
        }
        return "";
    }
}
