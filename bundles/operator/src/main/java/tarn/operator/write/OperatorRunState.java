package tarn.operator.write;

import tarn.api.node.Launch;
import tarn.api.node.Settings;

/** Whether the operator runs, and with what options. Until a command says otherwise, the role decides. */
public final class OperatorRunState {
    private static final String SETTINGS_KIND = "operator";
    private static final String SETTINGS_KEY = "run";

    private final Settings settings;
    private volatile OperatorOptions options;

    public OperatorRunState(Settings settings, Launch launch) {
        this.settings = settings;
        boolean runsByDefault =
                launch.role().equals("standalone") || launch.role().equals("operator");
        options = settings.find(SETTINGS_KIND, SETTINGS_KEY)
                .map(OperatorOptions::fromMap)
                .orElse(runsByDefault ? OperatorOptions.DEFAULT : OperatorOptions.DEFAULT.stopped());
    }

    public OperatorOptions options() {
        return options;
    }

    public synchronized void set(OperatorOptions next) {
        settings.put(SETTINGS_KIND, SETTINGS_KEY, next.toMap());
        options = next;
    }
}
