import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Posts the form on standard input twice, with Java's default client, and prints the bodies of the answers. */
public class CheckWithJava {
    public static void main(String[] arguments) throws Exception {
        HttpClient client = HttpClient.newHttpClient();
        HttpRequest request = HttpRequest.newBuilder(URI.create(arguments[0]))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofByteArray(System.in.readAllBytes()))
                .build();
        // The second request reuses the connection.
        for (int i = 0; i < 2; i++) {
            System.out.write(client.send(request, HttpResponse.BodyHandlers.ofByteArray()).body());
            System.out.println();
        }
    }
}
