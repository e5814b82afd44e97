package tarn.launcher.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * A parsed command line.
 *
 * @param properties each flag's value under its launch property: {@code --rest-port} is {@code tarn.rest.port}
 * @param operands the words that belong to no flag
 */
public record CommandLineFlags(Map<String, String> properties, List<String> operands) {

    /** Reads {@code --flag value} and {@code --flag=value} for the accepted flags. */
    public static CommandLineFlags parse(List<String> arguments, List<String> accepted) {
        Map<String, String> properties = new HashMap<>();
        List<String> operands = new ArrayList<>();
        for (Iterator<String> words = arguments.iterator(); words.hasNext(); ) {
            String word = words.next();
            if (!word.startsWith("--")) {
                operands.add(word);
                continue;
            }
            String[] parts = word.split("=", 2);
            String flag = parts[0];
            if (!accepted.contains(flag)) {
                throw LaunchException.misuse(
                        "There is no flag " + flag + " here. The flags are: " + String.join(", ", accepted));
            }
            String value = parts.length == 2 ? parts[1] : words.hasNext() ? words.next() : "";
            if (value.isBlank() || value.startsWith("--")) {
                throw LaunchException.misuse(flag + " needs a value.");
            }
            if (properties.put("tarn." + flag.substring(2).replace('-', '.'), value) != null) {
                throw LaunchException.misuse(flag + " is given twice. Give it once.");
            }
        }
        return new CommandLineFlags(properties, operands);
    }

    /** The properties of a command line that takes nothing but flags. */
    public Map<String, String> withoutOperands() {
        if (!operands.isEmpty()) {
            throw LaunchException.misuse(
                    "'" + operands.get(0) + "' belongs to no flag. To see the flags, run: tarn help");
        }
        return properties;
    }
}
