package tarn.shell;

import java.util.Arrays;
import org.apache.felix.service.command.Converter;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;

/** Lets Gogo's commands take a bundle by its id or its symbolic name, as in {@code stop 12}. */
@Component(
        immediate = true,
        service = Converter.class,
        property = Converter.CONVERTER_CLASSES + "=org.osgi.framework.Bundle")
public final class BundleConverter implements Converter {
    private final BundleContext context;

    @Activate
    public BundleConverter(BundleContext context) {
        this.context = context;
    }

    @Override
    public @Nullable Object convert(Class<?> type, Object value) {
        String word = value.toString();
        return Arrays.stream(context.getBundles())
                .filter(bundle -> type == Bundle.class
                        && (word.equals(Long.toString(bundle.getBundleId())) || word.equals(bundle.getSymbolicName())))
                .findFirst()
                .orElse(null);
    }

    @Override
    public @Nullable CharSequence format(Object value, int level, Converter nested) {
        return value instanceof Bundle bundle ? bundle.toString() : null;
    }
}
