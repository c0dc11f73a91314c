package org.dandori.agent.gpu;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.gpu.GpuDevice;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Vocabulary;

/** Lists NVIDIA's cards and their MIG slices, with {@code nvidia-smi}. */
final class NvidiaCards {
    private static final String FORMAT = "--format=csv,noheader,nounits";
    private static final long MEBIBYTE = 1 << 20;
    private static final int LOOKS_PER_LAYOUT = 12;
    private static final Pattern CARD = Pattern.compile("\\s*([0-9]+),\\s*([\\w-]+),\\s*(.*),([^,]*),([^,]*),([^,]*)");
    private static final Pattern CLIENT = Pattern.compile("\\s*([\\w/-]+),\\s*([0-9]{1,10}),([^,]*),\\s*(.*)");
    private static final Pattern LISTED_CARD = Pattern.compile("GPU [0-9]+:.*\\(UUID: ([\\w-]+)\\)\\s*");
    private static final Pattern LISTED_SLICE =
            Pattern.compile("\\s*MIG (\\S*?([0-9]{1,5})gb\\S*)\\s+Device\\s+[0-9]+: \\(UUID: ([\\w/-]+)\\)\\s*");

    /** These are listed as computing all day, though they only serve a desktop or other processes. */
    private static final Set<String> SERVICES = Vocabulary.of("""
            Xorg Xwayland gnome-shell kwin_wayland kwin_x11 gnome-remote-desktop-daemon snapd-desktop-integration
            nvidia-cuda-mps-server""");

    private final VendorTool tool;
    private Map<String, List<Slice>> slices = Map.of();
    private int looks;

    private record Slice(String profile, long memory, String uuid) {}

    NvidiaCards(VendorTool tool) {
        this.tool = tool;
    }

    GpuListing list() throws InterruptedException {
        if (!tool.isInstalled()) {
            boolean driver = new File("/proc/driver/nvidia/gpus").exists();
            return new GpuListing(
                    List.of(), driver ? "NVIDIA's driver is loaded, but nvidia-smi is not on the agent's PATH" : "");
        }
        VendorTool.Answer answer =
                tool.ask("--query-gpu=index,uuid,name,memory.total,memory.used,utilization.gpu", FORMAT);
        List<Matcher> cards = matching(CARD, answer.output());
        if (cards.isEmpty()) {
            looks = 0;
            boolean unreadable = answer.failure().isEmpty() && !answer.output().isBlank();
            return new GpuListing(
                    List.of(),
                    unreadable
                            ? "nvidia-smi listed no GPU: "
                                    + Printable.quote(answer.output().strip())
                            : answer.failure());
        }
        if (looks++ % LOOKS_PER_LAYOUT == 0) {
            readSlices();
        }
        Map<String, List<FoundGpu.Client>> clients = clients();
        // CUDA numbers the cards as nvidia-smi does only while it can use them all.
        boolean numbered = slices.isEmpty() && answer.failure().isEmpty();
        List<FoundGpu> found = new ArrayList<>();
        for (Matcher card : cards) {
            String uuid = card.group(2);
            String model = Printable.line(card.group(3).strip());
            List<FoundGpu.Client> onCard = clients.getOrDefault(uuid, List.of());
            for (Slice slice : slices.getOrDefault(uuid, List.of())) {
                // The driver names the card that a process is on, and need not say which slice.
                found.add(new FoundGpu(
                        Vendor.NVIDIA,
                        new GpuDevice(
                                slice.uuid(),
                                Vendor.NVIDIA.word(),
                                model + " MIG " + slice.profile(),
                                slice.memory(),
                                true,
                                1),
                        slice.uuid(),
                        null,
                        0,
                        clients.getOrDefault(slice.uuid(), onCard)));
            }
            if (!slices.containsKey(uuid)) {
                found.add(new FoundGpu(
                        Vendor.NVIDIA,
                        new GpuDevice(
                                uuid,
                                Vendor.NVIDIA.word(),
                                model,
                                VendorTool.amount(card.group(4)) * MEBIBYTE,
                                false,
                                1),
                        numbered ? card.group(1) : uuid,
                        VendorTool.percent(card.group(6)),
                        VendorTool.amount(card.group(5)) * MEBIBYTE,
                        onCard));
            }
        }
        return new GpuListing(found, answer.failure());
    }

    private void readSlices() throws InterruptedException {
        VendorTool.Answer answer = tool.ask("-L");
        if (answer.output().isBlank()) {
            return;
        }
        Map<String, List<Slice>> byCard = new HashMap<>();
        String card = "";
        for (String line : answer.output().lines().toList()) {
            Matcher whole = LISTED_CARD.matcher(line);
            Matcher slice = LISTED_SLICE.matcher(line);
            if (whole.matches()) {
                card = whole.group(1);
            } else if (slice.matches()) {
                byCard.computeIfAbsent(card, key -> new ArrayList<>())
                        .add(new Slice(slice.group(1), Long.parseLong(slice.group(2)) << 30, slice.group(3)));
            }
        }
        slices = byCard;
    }

    /** By the device's UUID. Where the driver lists none, as under WSL, a card's figures have to do. */
    private Map<String, List<FoundGpu.Client>> clients() throws InterruptedException {
        Map<String, List<FoundGpu.Client>> clients = new HashMap<>();
        VendorTool.Answer answer = tool.ask("--query-compute-apps=gpu_uuid,pid,used_memory,process_name", FORMAT);
        for (Matcher client : matching(CLIENT, answer.output())) {
            if (!SERVICES.contains(new File(client.group(4).strip()).getName())) {
                clients.computeIfAbsent(client.group(1), key -> new ArrayList<>())
                        .add(new FoundGpu.Client(
                                Long.parseLong(client.group(2)), VendorTool.amount(client.group(3)) * MEBIBYTE));
            }
        }
        return clients;
    }

    private static List<Matcher> matching(Pattern row, String output) {
        return output.lines().map(row::matcher).filter(Matcher::matches).toList();
    }
}
