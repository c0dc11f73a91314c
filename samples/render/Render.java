package render;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import javax.imageio.ImageIO;

/** Renders one tile, joins the tiles, or prints the task table that does both. The same pixels on every machine. */
public final class Render {
    private static final String USAGE = """
            usage: render.Render tile  WIDTH COLUMNS INDEX   render one tile
                   render.Render join  WIDTH COLUMNS         join the tiles
                   render.Render table WIDTH COLUMNS         print the task table""";

    /** Rays across and down each pixel. */
    private static final int GRID = 2;

    /** Rays across and down each tile when its cost is surveyed. */
    private static final int SURVEY_GRID = 40;

    private static final double COST_PER_UNIT_OF_WORK = 30e6;
    private static final double WORK_TO_START = 0.2;

    private final int width;
    private final int height;
    private final int columns;
    private final int rows;

    private record Tile(int index, int left, int top, int width, int height) {}

    private Render(int width, int columns) {
        this.width = width;
        this.height = width * 9 / 16;
        this.columns = columns;
        this.rows = Math.max(1, columns * 2 / 3);
    }

    public static void main(String[] arguments) throws IOException {
        if (!String.join(" ", arguments).matches("tile( \\d+){3}|(join|table)( \\d+){2}")) {
            System.err.println(USAGE);
            System.exit(2);
        }
        Render render = new Render(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
        switch (arguments[0]) {
            case "tile" -> render.draw(render.tile(Integer.parseInt(arguments[3])));
            case "join" -> render.join();
            default -> System.out.print(render.table());
        }
    }

    private Tile tile(int index) {
        int column = (index - 1) % columns;
        int row = (index - 1) / columns;
        int left = column * width / columns;
        int top = row * height / rows;
        return new Tile(index, left, top, (column + 1) * width / columns - left, (row + 1) * height / rows - top);
    }

    private List<Tile> tiles() {
        List<Tile> tiles = new ArrayList<>();
        for (int index = 1; index <= columns * rows; index++) {
            tiles.add(tile(index));
        }
        return tiles;
    }

    private String tileFolder() {
        return "out/tiles-" + width;
    }

    private String picture() {
        return "out/picture-" + width + ".png";
    }

    private Path file(Tile tile) {
        return Path.of(tileFolder(), tile.index() + ".rgb");
    }

    private void draw(Tile tile) throws IOException {
        Scene scene = new Scene(width, height);
        ByteBuffer pixels = ByteBuffer.allocate(tile.width() * tile.height() * Integer.BYTES);
        for (int y = 0; y < tile.height(); y++) {
            for (int x = 0; x < tile.width(); x++) {
                pixels.putInt(scene.pixel(tile.left() + x, tile.top() + y, GRID));
            }
        }
        Files.createDirectories(Path.of(tileFolder()));
        Files.write(file(tile), pixels.array());
    }

    private void join() throws IOException {
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        for (Tile tile : tiles()) {
            IntBuffer stored = ByteBuffer.wrap(Files.readAllBytes(file(tile))).asIntBuffer();
            int[] pixels = new int[tile.width() * tile.height()];
            stored.get(pixels);
            image.setRGB(tile.left(), tile.top(), tile.width(), tile.height(), pixels, 0, tile.width());
        }
        ImageIO.write(image, "png", Path.of(picture()).toFile());
        System.out.println(picture());
    }

    /** Counts the arithmetic that a sparse grid of the tile's rays takes, and scales it up to all of them. */
    private double work(Tile tile) {
        Scene scene = new Scene(width, height);
        for (int y = 0; y < SURVEY_GRID; y++) {
            for (int x = 0; x < SURVEY_GRID; x++) {
                scene.pixel(
                        tile.left() + (2 * x + 1) * tile.width() / (2 * SURVEY_GRID),
                        tile.top() + (2 * y + 1) * tile.height() / (2 * SURVEY_GRID),
                        1);
            }
        }
        double rays = (double) tile.width() * tile.height() * GRID * GRID;
        return WORK_TO_START + scene.cost() * rays / (SURVEY_GRID * SURVEY_GRID) / COST_PER_UNIT_OF_WORK;
    }

    private String table() {
        List<Tile> tiles = tiles();
        double[] work = tiles.stream().mapToDouble(this::work).toArray();
        List<Tile> heaviestFirst = new ArrayList<>(tiles);
        heaviestFirst.sort(Comparator.comparingDouble(tile -> -work[tile.index() - 1]));
        StringBuilder lines = new StringBuilder();
        for (Tile tile : tiles) {
            lines.append(String.format(
                    Locale.ROOT,
                    "  - {<<: *tile, each: {n: %2d}, order: %2d, work: %.2f}\n",
                    tile.index(),
                    heaviestFirst.indexOf(tile) + 1,
                    work[tile.index() - 1]));
        }
        return """
                # A fractal over the sea, rendered in tiles of very unequal cost and joined into PICTURE.
                # Printed by: java -cp out/classes render.Render table WIDTH COLUMNS
                tasktable: 1
                name: render

                x-tile: &tile
                  id: tile-{n}
                  kind: render-tile
                  run: [java, -XX:+UseSerialGC, -Xmx200m, -cp, out/classes, render.Render, tile, WIDTH, COLUMNS, "{n}"]
                  inputs: [out/classes]           # compile outputs this, so every tile waits for it
                  outputs: ["FOLDER/{n}.rgb"]

                tasks:
                  - id: compile
                    run: [javac, -d, out/classes, Render.java, Scene.java, Bulb.java, Vector.java]
                    inputs: [Render.java, Scene.java, Bulb.java, Vector.java]
                    outputs: [out/classes]

                  # work: the arithmetic counted on a sample of the tile's rays. order: the heaviest first.
                TILES
                  - id: join
                    kind: render-join
                    run: [java, -cp, out/classes, render.Render, join, WIDTH, COLUMNS]
                    order: LAST
                    work: 0.5
                    inputs: [out/classes, "FOLDER/*.rgb"]
                    outputs: [PICTURE]
                """.replace("PICTURE", picture())
                .replace("FOLDER", tileFolder())
                .replace("WIDTH", Integer.toString(width))
                .replace("COLUMNS", Integer.toString(columns))
                .replace("LAST", Integer.toString(tiles.size() + 1))
                .replace("TILES", lines);
    }
}
