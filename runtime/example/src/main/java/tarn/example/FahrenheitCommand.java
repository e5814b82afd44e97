package tarn.example;

import java.util.List;
import org.osgi.service.component.annotations.Component;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Options;

/** Adds {@code get fahrenheit}, on the console, over REST and in scripts alike. */
@Component(immediate = true, service = Commands.class)
public final class FahrenheitCommand implements Commands {
    private static final Help HELP = Help.reads(
            "get fahrenheit",
            "where celsius = [degrees]",
            "Converts a temperature.",
            "get fahrenheit where celsius = 21.5");

    @Override
    public List<Command> commands() {
        return List.of(new Command(HELP, FahrenheitCommand::convert));
    }

    private static Reply convert(Invocation call) {
        String celsius = Options.of(call, "celsius").require("celsius");
        try {
            return new Reply.Text(String.valueOf(FahrenheitCast.fromCelsius(Double.parseDouble(celsius))));
        } catch (NumberFormatException e) {
            throw new TarnException(ErrorCode.BAD_OPTION, "celsius must be a number, not '" + celsius + "'.", e);
        }
    }
}
