package bench;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.ext.Provider;
import java.io.File;
import java.util.List;
import org.keycloak.connections.infinispan.InfinispanConnectionProvider;
import org.keycloak.models.KeycloakSession;
import org.keycloak.provider.InvalidationHandler.ObjectType;
import org.keycloak.services.resources.KeycloakApplication;

/**
 * Empties the caches once the benchmark has restored the database, which it says by making a file.
 * The admin API can do the same, but not after a request has deleted the administrator.
 */
@Provider
@PreMatching
public class Forget implements ContainerRequestFilter {
    private static final List<String> CACHES = List.of(
            "realms", "realmRevisions", "users", "userRevisions",
            "authorization", "authorizationRevisions", "keys", "loginFailures");

    @Override
    public void filter(ContainerRequestContext request) {
        if (new File(System.getenv("BENCH_STATE"), "restored").delete()) {
            try (KeycloakSession session = KeycloakApplication.getSessionFactory().create()) {
                var caches = session.getProvider(InfinispanConnectionProvider.class);
                CACHES.forEach(name -> caches.getCache(name).clear());
                session.getKeycloakSessionFactory().invalidate(session, ObjectType._ALL_);
            }
        }
    }
}
