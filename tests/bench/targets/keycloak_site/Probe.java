package bench;

import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.ext.Provider;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Names, in a header of each answer, the resource method that Keycloak's router chose. */
@Provider
public class Probe implements ContainerResponseFilter {
    @Context ResourceInfo resource;

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
        Method method = resource.getResourceMethod();
        if (method != null && isHandler(method)) {
            response.getHeaders().putSingle("X-Bench-Handler", name(method));
        }
    }

    /** A method with no HTTP verb only leads to another resource. HEAD and OPTIONS are no functions. */
    static boolean isHandler(Method method) {
        return Arrays.stream(method.getAnnotations())
                .map(annotation -> annotation.annotationType().getAnnotation(HttpMethod.class))
                .anyMatch(verb -> verb != null && !verb.value().matches("HEAD|OPTIONS"));
    }

    static String name(Method method) {
        return method.getDeclaringClass().getName().replace("org.keycloak.", "") + "." + method.getName();
    }
}
