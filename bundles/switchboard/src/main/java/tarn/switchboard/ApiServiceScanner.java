package tarn.switchboard;

import java.util.HashMap;
import java.util.Map;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.wiring.BundleWiring;
import tarn.api.wiring.Switchboard;

/** Finds the service interfaces by listing the classes of the API bundle. */
final class ApiServiceScanner {
    private ApiServiceScanner() {}

    static Map<String, Class<?>> interfacesByName() {
        BundleWiring api = FrameworkUtil.getBundle(Switchboard.class).adapt(BundleWiring.class);
        Map<String, Class<?>> services = new HashMap<>();
        int listOptions = BundleWiring.LISTRESOURCES_LOCAL | BundleWiring.LISTRESOURCES_RECURSE;
        for (String resource : api.listResources("tarn/api", "*.class", listOptions)) {
            if (!resource.contains("$") && !resource.contains("-")) {
                Class<?> type = load(api, resource.replace(".class", "").replace('/', '.'));
                if (type.isInterface() && type != Switchboard.class) {
                    services.put(type.getName(), type);
                }
            }
        }
        return services;
    }

    private static Class<?> load(BundleWiring api, String name) {
        try {
            return api.getClassLoader().loadClass(name);
        } catch (ClassNotFoundException missing) {
            throw new IllegalStateException("The API bundle lists " + name + " but does not hold it", missing);
        }
    }
}
