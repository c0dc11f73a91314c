package org.dandori.cli.help;

import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print the completion script for bash or zsh.",
        footer = {
            "eval \"$(dandori completion bash)\"    # in ~/.bashrc",
            "eval \"$(dandori completion zsh)\"     # in ~/.zshrc, after compinit"
        })
public final class CompletionCommand extends Subcommand {
    private static final String BASH = """
            _dandori() {
              local word
              COMPREPLY=()
              while IFS= read -r word; do
                printf -v word %q "$word"
                COMPREPLY+=("$word")
              done < <("${1/#\\~/$HOME}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
            }
            complete -o default -F _dandori dandori
            """;
    private static final String ZSH = """
            #compdef dandori
            _dandori() {
              local -a found
              found=(${(f)"$(${~words[1]} complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
              if (( $#found )); then compadd -a found; else _files; fi
            }
            if [[ $funcstack[1] == _dandori ]]; then _dandori "$@"; else compdef _dandori dandori; fi
            """;

    @Parameters(paramLabel = "bash|zsh", description = "Your shell.")
    String shell = "";

    @Override
    protected int run(Context context) {
        context.out()
                .print(
                        switch (shell) {
                            case "bash" -> BASH;
                            case "zsh" -> ZSH;
                            default ->
                                throw new InputException(
                                        "there is completion for bash and zsh, not for " + Printable.quote(shell));
                        });
        return Exit.DONE;
    }

    /** What the scripts call. */
    @Command(description = "Print the words that could come next, one a line.", footer = "dandori complete -- node dr")
    public static final class Candidates extends Subcommand {
        @Parameters(paramLabel = "WORD")
        List<String> words = new ArrayList<>();

        @Override
        protected int run(Context context) throws InterruptedException {
            Completion.candidates(context, words).forEach(context.out()::println);
            return Exit.DONE;
        }
    }
}
