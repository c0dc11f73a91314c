/** K-means as a master that adds one task for each shard of the points in every iteration. */
@NullMarked
package kmeans;

import org.jspecify.annotations.NullMarked;
