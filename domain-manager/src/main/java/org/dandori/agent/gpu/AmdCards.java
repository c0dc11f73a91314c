package org.dandori.agent.gpu;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.agent.process.Proc;
import org.dandori.internal.gpu.GpuDevice;
import org.dandori.internal.json.Json;
import org.dandori.internal.text.Printable;

/** Lists AMD's cards, with {@code rocm-smi}. */
final class AmdCards {
    /** A device with less is the graphics part of a processor, which nobody means by a GPU to compute on. */
    private static final long LEAST_MEMORY = 1L << 30;

    private static final Pattern CARD = Pattern.compile("card([0-9]{1,4})");
    private static final Pattern CLIENT =
            Pattern.compile("PID ([0-9]{1,10}) is using [1-9][0-9]* DRM device\\(s\\):\\h*\\R([0-9 ]+)");

    private final VendorTool tool;

    /** What rocm-smi says of one card, by the names of the fields in lower case, as their case has changed. */
    private record Card(int number, Map<String, String> fields) {
        String get(String name) {
            return fields.getOrDefault(name, "");
        }
    }

    AmdCards(VendorTool tool) {
        this.tool = tool;
    }

    GpuListing list() throws InterruptedException {
        if (!tool.isInstalled()) {
            boolean rocm = new File("/dev/kfd").exists() && new File("/opt/rocm").exists();
            return new GpuListing(List.of(), rocm ? "ROCm is installed, but rocm-smi is not on the agent's PATH" : "");
        }
        VendorTool.Answer answer =
                tool.ask("--showproductname", "--showuniqueid", "--showuse", "--showmeminfo", "vram", "--json");
        List<Card> cards;
        try {
            cards = cards(answer.output());
        } catch (IOException unreadable) {
            return new GpuListing(
                    List.of(),
                    "rocm-smi printed no list of cards: "
                            + Printable.quote(answer.output().strip()));
        }
        if (cards.isEmpty()) {
            return new GpuListing(List.of(), answer.failure());
        }
        // Programs count the cards in the order of the driver's nodes, which need not be rocm-smi's order.
        cards.sort(Comparator.comparingLong((Card card) -> VendorTool.amount(card.get("node id")))
                .thenComparingInt(Card::number));
        Map<String, List<FoundGpu.Client>> clients = clients();
        List<FoundGpu> found = new ArrayList<>();
        for (int place = 0; place < cards.size(); place++) {
            Card card = cards.get(place);
            long memory = VendorTool.amount(card.get("vram total memory (b)"));
            if (memory == 0 || memory >= LEAST_MEMORY) {
                found.add(new FoundGpu(
                        Vendor.AMD,
                        new GpuDevice(id(card, cards), Vendor.AMD.word(), model(card), memory, false, 1),
                        Integer.toString(place),
                        VendorTool.percent(card.get("gpu use (%)")),
                        VendorTool.amount(card.get("vram total used memory (b)")),
                        clients.getOrDefault(Integer.toString(card.number()), List.of())));
            }
        }
        return new GpuListing(found, "");
    }

    /** Some cards have no unique id, and the parts of a partitioned one may share theirs. */
    private static String id(Card card, List<Card> all) {
        String unique = card.get("unique id");
        boolean own = unique.matches("0x\\p{XDigit}{1,16}")
                && all.stream()
                                .filter(other -> other.get("unique id").equals(unique))
                                .count()
                        == 1;
        return own ? "GPU-" + "0".repeat(18 - unique.length()) + unique.substring(2) : "card" + card.number();
    }

    private static String model(Card card) {
        return Printable.line(Stream.of("card series", "card model", "gfx version")
                .map(card::get)
                .filter(name -> !name.isBlank() && !name.equals("N/A"))
                .findFirst()
                .orElse(""));
    }

    /** Warnings may come before the JSON. */
    private static List<Card> cards(String output) throws IOException {
        List<Card> cards = new ArrayList<>();
        int start = output.indexOf('{');
        if (start < 0) {
            return cards;
        }
        try (JsonParser in = Json.FACTORY.createParser(output.substring(start))) {
            in.nextToken();
            while (in.nextToken() == JsonToken.FIELD_NAME) {
                Matcher card = CARD.matcher(in.currentName());
                if (in.nextToken() == JsonToken.START_OBJECT && card.matches()) {
                    cards.add(new Card(Integer.parseInt(card.group(1)), fields(in)));
                } else {
                    in.skipChildren();
                }
            }
        }
        return cards;
    }

    private static Map<String, String> fields(JsonParser in) throws IOException {
        Map<String, String> fields = new HashMap<>();
        while (in.nextToken() == JsonToken.FIELD_NAME) {
            String name = in.currentName().toLowerCase(Locale.ROOT);
            in.nextToken();
            fields.put(name, in.getValueAsString("").strip());
            in.skipChildren();
        }
        return fields;
    }

    /** By rocm-smi's number of the card. */
    private Map<String, List<FoundGpu.Client>> clients() throws InterruptedException {
        Map<String, List<FoundGpu.Client>> clients = new HashMap<>();
        Matcher client = CLIENT.matcher(tool.ask("--showpidgpus").output());
        while (client.find()) {
            for (String card : Proc.words(client.group(2))) {
                clients.computeIfAbsent(card, key -> new ArrayList<>())
                        .add(new FoundGpu.Client(Long.parseLong(client.group(1)), 0));
            }
        }
        return clients;
    }
}
