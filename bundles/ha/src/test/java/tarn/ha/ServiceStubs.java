package tarn.ha;

import java.lang.reflect.Proxy;
import java.util.Map;

/** Services that give fixed answers. */
final class ServiceStubs {
    private ServiceStubs() {}

    /** @param answers by the name of the method; any other returns null */
    static <T> T stub(Class<T> service, Map<String, Object> answers) {
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(),
                new Class<?>[] {service},
                (self, method, given) -> answers.get(method.getName())));
    }
}
