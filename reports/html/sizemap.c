/*
 * A tree map in SVG. Its places are percentages, so it fits any width with no script, and with no
 * style attribute, which the page's policy forbids.
 */
#include "formats/base/doc.h"
#include "formats/kind.h"
#include "reports/html/markup.h"
#include "reports/html/parts.h"

/* In pixels of a typical screen. The smallest areas bound the number of tiles. */
enum {
    WIDTH = 960,
    HEIGHT = 440,
    SMALLEST_TILE = 500,
    SMALLEST_OPENED = 12000,
    SMALLEST_HEADED = 24000,
    LETTER_WIDTH = 8,
    LABEL_WIDTH = 48,
    LINE_HEIGHT = 18,
    DEEPEST_OPENED = 12,
};

enum group { GROUP_NATIVE, GROUP_TEXT, GROUP_ARCHIVE, GROUP_OTHER, GROUP_COUNT };

static const struct {
    const char *class, *title;
} groups[GROUP_COUNT] = {
    [GROUP_NATIVE] = {"native", "Native code"},
    [GROUP_TEXT] = {"text", "Text and scripts"},
    [GROUP_ARCHIVE] = {"archive", "Archives"},
    [GROUP_OTHER] = {"other", "Other data"},
};

struct file {
    struct bytes path;
    double size;
    enum group group;
};

struct weight {
    size_t files;
    double size;
    double sizes[GROUP_COUNT];
};

/* A file, or a folder, whose path ends in '/' and whose files are neighbours in the report. */
struct node {
    struct bytes path;
    const struct file *first;
    struct weight weight;
};

struct box {
    double x, y, width, height;
};

struct drawing {
    struct buffer *out;
    struct page *page;
};

static enum group group_of(const json_t *file)
{
    struct bytes name = doc_bytes(doc_at(file, "kind"));
    for (enum kind kind = KIND_EMPTY; kind <= KIND_OPAQUE; kind++) {
        if (!bytes_is(name, kind_name(kind)))
            continue;
        if (kind_is_native(kind) || kind_is_text(kind))
            return kind_is_text(kind) ? GROUP_TEXT : GROUP_NATIVE;
        return kind_is_archive(kind) || kind == KIND_OPAQUE ? GROUP_ARCHIVE : GROUP_OTHER;
    }
    return GROUP_OTHER;
}

static void add_file(struct weight *weight, const struct file *file)
{
    weight->files++;
    weight->size += file->size;
    weight->sizes[file->group] += file->size;
}

static struct weight weight_of(const struct node *nodes, size_t count)
{
    struct weight sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum.files += nodes[i].weight.files;
        sum.size += nodes[i].weight.size;
        for (enum group group = 0; group < GROUP_COUNT; group++)
            sum.sizes[group] += nodes[i].weight.sizes[group];
    }
    return sum;
}

static const char *size_text(struct page *page, double size)
{
    return page_size(page, size < 0x1p64 ? (uint64_t)size : UINT64_MAX);
}

/* A folder's name keeps its slash. */
static struct bytes name_of(struct bytes path)
{
    bool folder = bytes_ends(path, BYTES("/"));
    size_t size = bytes_after_last(bytes_first(path, path.size - folder), '/').size + folder;
    return bytes_from(path, path.size - size);
}

/* The caller adds labels, and closes the element. */
static void open_tile(struct drawing *drawing, struct bytes path, struct weight weight,
                      struct box box, const char *class)
{
    struct page *page = drawing->page;
    const char *whole = page_inert(page, path);
    buffer_printf(drawing->out, "<svg x=\"%.2f%%\" y=\"%.2f%%\" width=\"%.2f%%\" height=\"%.2f%%\"",
                  box.x * 100 / WIDTH, box.y * 100 / HEIGHT, box.width * 100 / WIDTH,
                  box.height * 100 / HEIGHT);
    markup_fill(drawing->out,
                " class=\"$\" data-path=\"$\"><title>$ $, $</title>"
                "<rect width=\"100%\" height=\"100%\"/>",
                class, whole, whole, page_count(page, weight.files, "file", "files"),
                size_text(page, weight.size));
}

/* Nothing, unless the box has room for this line, counted from 0. */
static void draw_label(struct drawing *drawing, struct box box, int line, const char *text)
{
    if (box.width < LABEL_WIDTH || box.height < (line + 1) * LINE_HEIGHT)
        return;
    buffer_printf(drawing->out, "<text x=\"6\" y=\"%d\"", (line + 1) * LINE_HEIGHT - 4);
    markup_fill(drawing->out, line ? " class=\"size\">$</text>" : ">$</text>",
                page_clip(drawing->page, text, (size_t)(box.width / LETTER_WIDTH)));
}

/* With `several`, the tile stands for the smaller things in the folder `path`. */
static void draw_tile(struct drawing *drawing, struct bytes path, struct weight weight,
                      struct box box, bool several)
{
    struct page *page = drawing->page;
    enum group largest = 0;
    for (enum group group = 0; group < GROUP_COUNT; group++)
        largest = weight.sizes[group] > weight.sizes[largest] ? group : largest;
    open_tile(drawing, path, weight, box, groups[largest].class);
    draw_label(drawing, box, 0,
               several ? page_count(page, weight.files, "file", "files")
                       : page_inert(page, name_of(path)));
    draw_label(drawing, box, 1, size_text(page, weight.size));
    buffer_add_text(drawing->out, "</svg>\n");
}

/* Takes a strip for a large folder's name off the top of its box. */
static void draw_heading(struct drawing *drawing, const struct node *node, struct box *box)
{
    struct page *page = drawing->page;
    struct box strip = {box->x, box->y, box->width, LINE_HEIGHT + 2};
    box->y += strip.height;
    box->height -= strip.height;
    bool roomy = (double)(node->path.size + sizeof " 99.9 MB") * LETTER_WIDTH <= strip.width;
    open_tile(drawing, node->path, node->weight, strip, "folder");
    draw_label(drawing, strip, 0,
               arena_printf(&page->arena, "%s %s",
                            page_inert(page, roomy ? node->path : name_of(node->path)),
                            size_text(page, node->weight.size)));
    buffer_add_text(drawing->out, "</svg>\n");
}

static int compare_nodes(const void *left, const void *right)
{
    const struct node *a = left;
    const struct node *b = right;
    if (a->weight.size != b->weight.size)
        return a->weight.size < b->weight.size ? 1 : -1;
    return (a->first > b->first) - (a->first < b->first);
}

/* Takes a share off the longer side of `box`. */
static struct box cut(struct box *box, double share)
{
    struct box piece = *box;
    if (box->width > box->height) {
        piece.width *= share;
        box->x += piece.width;
        box->width -= piece.width;
    } else {
        piece.height *= share;
        box->y += piece.height;
        box->height -= piece.height;
    }
    return piece;
}

static void draw_node(struct drawing *drawing, const struct node *node, struct box box,
                      unsigned depth);

/* Halves the nodes by size, largest first, until each has a box or the rest are too small. */
static void draw_nodes(struct drawing *drawing, const struct node *parent, const struct node *nodes,
                       size_t count, struct box box, unsigned depth)
{
    struct weight all = weight_of(nodes, count);
    if (count == 1) {
        draw_node(drawing, nodes, box, depth);
    } else if (box.width * box.height * nodes[0].weight.size <= SMALLEST_TILE * all.size) {
        draw_tile(drawing, parent->path, all, box, true);
    } else {
        size_t half = 1;
        double size = nodes[0].weight.size;
        for (; half + 1 < count && size + nodes[half].weight.size / 2 < all.size / 2; half++)
            size += nodes[half].weight.size;
        draw_nodes(drawing, parent, nodes, half, cut(&box, size / all.size), depth);
        draw_nodes(drawing, parent, nodes + half, count - half, box, depth);
    }
}

static void draw_node(struct drawing *drawing, const struct node *node, struct box box,
                      unsigned depth)
{
    bool folder = !depth || bytes_ends(node->path, BYTES("/"));
    double area = box.width * box.height;
    /* Native code is worth seeing even in a small folder. */
    bool large = area >= SMALLEST_OPENED ||
                 area * node->weight.sizes[GROUP_NATIVE] > SMALLEST_TILE * node->weight.size;
    if (!folder || !large || depth == DEEPEST_OPENED) {
        if (node->weight.size > 0)
            draw_tile(drawing, node->path, node->weight, box, false);
        return;
    }
    LIST_OF(struct node) children = {0};
    struct node *child = NULL;
    for (const struct file *file = node->first; file < node->first + node->weight.files; file++) {
        struct bytes name = bytes_until(bytes_from(file->path, node->path.size), '/');
        struct bytes path = bytes_first(file->path, node->path.size + name.size + 1);
        if (!child || !bytes_equal(child->path, path)) {
            child = LIST_PUSH(&drawing->page->arena, &children);
            *child = (struct node){path, file};
        }
        add_file(&child->weight, file);
    }
    LIST_SORT(&children, compare_nodes);
    if (depth && children.count > 1 && area >= SMALLEST_HEADED && box.height >= 4 * LINE_HEIGHT)
        draw_heading(drawing, node, &box);
    if (children.count)
        draw_nodes(drawing, node, children.items, children.count, box, depth + 1);
}

static void write_legend(struct buffer *out, struct page *page, struct weight all)
{
    buffer_add_text(out, "<figcaption>");
    for (enum group group = 0; group < GROUP_COUNT; group++)
        if (all.sizes[group] > 0)
            markup_fill(out, "<span><i class=\"$\"></i>$ <b>$</b></span> ", groups[group].class,
                        groups[group].title, size_text(page, all.sizes[group]));
    buffer_add_text(out,
                    "<span class=\"quiet scripted\">Choose a tile to search for its path.</span>"
                    "</figcaption>");
}

void html_size_map(struct buffer *out, struct page *page, const json_t *report)
{
    const json_t *listed = doc_at(report, "files");
    struct file *files = arena_alloc(&page->arena, json_array_size(listed), sizeof *files);
    struct node root = {.first = files};
    size_t i;
    const json_t *file;
    json_array_foreach (listed, i, file) {
        json_int_t size = doc_integer(file, "size");
        files[i] = (struct file){doc_bytes(doc_at(file, "path")), size > 0 ? (double)size : 0,
                                 group_of(file)};
        add_file(&root.weight, &files[i]);
    }
    buffer_add_text(out,
                    "<figure><svg class=\"map\" role=\"img\" "
                    "aria-label=\"Files and folders by size; the Files table has the figures\">\n");
    draw_node(&(struct drawing){out, page}, &root, (struct box){0, 0, WIDTH, HEIGHT}, 0);
    buffer_add_text(out, "</svg>");
    write_legend(out, page, root.weight);
    buffer_add_text(out, "</figure>\n");
}
