package org.dandori.cli.remote;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.startup.OtherMachines;
import picocli.CommandLine.Option;

/** The options of every command that logs in to another machine. */
public final class SshFlags {
    @Option(
            names = {"-F", "--ssh-config"},
            paramLabel = "FILE",
            order = 800,
            description = "Read this instead of ~/.ssh/config.")
    String file = "";

    @Option(
            names = {"-i", "--identity"},
            paramLabel = "FILE",
            order = 801,
            description = "Offer this private key.")
    List<String> identities = new ArrayList<>();

    @Option(
            names = {"-o", "--ssh-option"},
            paramLabel = "OPTION",
            order = 802,
            description = "As for ssh, such as ProxyJump=gate.")
    List<String> options = new ArrayList<>();

    @Option(
            names = "--accept-new-keys",
            order = 803,
            description = "Trust hosts met for the first time without asking.")
    boolean acceptNewKeys;

    public boolean given() {
        return !file.isEmpty() || !identities.isEmpty() || !options.isEmpty() || acceptNewKeys;
    }

    public OtherMachines machines(Context context, StatusLine status) {
        List<String> all = new ArrayList<>(options);
        if (acceptNewKeys) {
            all.add("StrictHostKeyChecking=accept-new");
        }
        return new OtherMachines(
                context.home(),
                new OtherMachines.SshOptions(
                        file.isEmpty() || file.equals("none") ? file : existing(context, file),
                        identities.stream().map(key -> existing(context, key)).toList(),
                        all),
                status::ask);
    }

    private static String existing(Context context, String path) {
        if (!Files.isReadable(context.resolve(path))) {
            throw new InputException("cannot read " + Printable.quote(path));
        }
        return context.resolve(path).toString();
    }
}
