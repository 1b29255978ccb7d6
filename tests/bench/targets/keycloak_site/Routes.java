package bench;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Prints every resource method in the given jars, as the probe names it. */
public class Routes {
    public static void main(String[] jars) throws Exception {
        for (String path : jars) {
            try (JarFile jar = new JarFile(path)) {
                for (JarEntry entry : Collections.list(jar.entries())) {
                    if (entry.getName().endsWith(".class") && usesRest(jar, entry)) {
                        print(entry.getName().replaceAll("\\.class$", "").replace('/', '.'));
                    }
                }
            }
        }
    }

    /** Some of the other classes cannot be loaded, as they need libraries that are not shipped. */
    private static boolean usesRest(JarFile jar, JarEntry entry) throws Exception {
        byte[] code = jar.getInputStream(entry).readAllBytes();
        return new String(code, StandardCharsets.ISO_8859_1).contains("Ljakarta/ws/rs/");
    }

    private static void print(String name) throws Exception {
        for (Method method : Class.forName(name, false, Routes.class.getClassLoader()).getDeclaredMethods()) {
            if (Probe.isHandler(method)) {
                System.out.println(Probe.name(method));
            }
        }
    }
}
