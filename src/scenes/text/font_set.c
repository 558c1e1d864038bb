#include "scenes/text/font_set.h"

#include "scenes/text/unicode.h"
#include "util/alloc.h"
#include "util/log.h"

#include <errno.h>
#include <fontconfig/fontconfig.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_FAMILY "Quicksand"
#define DEFAULT_PACKAGE "fonts-quicksand"
static const char DEFAULT_NAME[] = DEFAULT_FAMILY ",sans-serif:bold";

struct font_set {
    FT_Library library;
    FcConfig *config; // not fontconfig's global one, which would outlive the scene
    struct font primary;
    bool is_user_specified;
    FcFontSet *installed;   // best match first
    struct font *fallbacks; // indexed like `installed`; zeroed until first needed
};

static bool open_font(const struct font_set *fonts, struct font *font, const char *path,
                      int index) {
    FT_Face face;
    if (FT_New_Face(fonts->library, path, index, &face))
        return false;
    if (!FT_IS_SCALABLE(face) || FT_Set_Char_Size(face, 0, FONT_UNITS_PER_EM, 0, 0)) {
        FT_Done_Face(face);
        return false;
    }
    *font = (struct font){face, hb_ft_font_create(face, nullptr), path};
    return true;
}

static void close_font(struct font *font) {
    hb_font_destroy(font->hb_font);
    FT_Done_Face(font->face);
}

// Fails for bitmap and color fonts, which have no outlines to mesh.
static bool open_installed_font(const struct font_set *fonts, struct font *font,
                                const FcPattern *entry) {
    FcChar8 *path;
    FcBool is_color = FcFalse;
    int index = 0;
    FcPatternGetBool(entry, FC_COLOR, 0, &is_color);
    FcPatternGetInteger(entry, FC_INDEX, 0, &index);
    return !is_color && FcPatternGetString(entry, FC_FILE, 0, &path) == FcResultMatch &&
           open_font(fonts, font, (const char *)path, index);
}

// Takes ownership of `pattern`.
static void sort_installed_fonts(struct font_set *fonts, FcPattern *pattern) {
    FcResult result;
    FcConfigSubstitute(fonts->config, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    fonts->installed =
        check_allocation(FcFontSort(fonts->config, pattern, FcFalse, nullptr, &result));
    fonts->fallbacks = xcalloc(fonts->installed->nfont, sizeof *fonts->fallbacks);
    FcPatternDestroy(pattern);
}

static FcPattern *create_pattern(const char *property, const char *value) {
    return check_allocation(FcPatternBuild(nullptr, property, FcTypeString, value, nullptr));
}

// Returns the family and style of a font whose `property` equals `value`, or nullptr. FcFontList,
// unlike FcFontMatch, never substitutes another font.
static FcPattern *find_installed_font(const struct font_set *fonts, const char *property,
                                      const char *value) {
    FcPattern *pattern = create_pattern(property, value);
    FcPatternAddBool(pattern, FC_OUTLINE, FcTrue);
    FcPatternAddBool(pattern, FC_COLOR, FcFalse);
    FcObjectSet *properties = check_allocation(
        FcObjectSetBuild(FC_FAMILY, FC_STYLE, FC_WEIGHT, FC_SLANT, FC_WIDTH, nullptr));
    FcFontSet *matches = check_allocation(FcFontList(fonts->config, pattern, properties));
    FcPattern *match =
        matches->nfont > 0 ? check_allocation(FcPatternDuplicate(matches->fonts[0])) : nullptr;
    FcFontSetDestroy(matches);
    FcObjectSetDestroy(properties);
    FcPatternDestroy(pattern);
    return match;
}

static bool has_family(const struct font_set *fonts, const char *family) {
    FcPattern *match = find_installed_font(fonts, FC_FAMILY, family);
    if (match)
        FcPatternDestroy(match);
    return match != nullptr;
}

static bool is_generic_family(const char *family) {
    static const char *const generic_families[] = {
        "sans", "sans-serif", "sans serif", "serif",     "mono",
        "math", "monospace",  "cursive",    "system-ui", "fantasy"};
    for (size_t i = 0; i < ARRAY_LENGTH(generic_families); i++)
        if (strcasecmp(family, generic_families[i]) == 0)
            return true;
    return false;
}

static bool has_known_family(const struct font_set *fonts, const FcPattern *pattern) {
    FcChar8 *family;
    for (int i = 0; FcPatternGetString(pattern, FC_FAMILY, i, &family) == FcResultMatch; i++)
        if (is_generic_family((char *)family) || has_family(fonts, (char *)family))
            return true;
    return false;
}

// Returns nullptr if no installed font matches `name`.
static FcPattern *parse_font_name(const struct font_set *fonts, const char *name) {
    // Try exact names first: FcNameParse treats a hyphen as the start of a point size.
    if (has_family(fonts, name))
        return create_pattern(FC_FAMILY, name);
    FcPattern *pattern = find_installed_font(fonts, FC_FULLNAME, name);
    if (!pattern)
        pattern = find_installed_font(fonts, FC_POSTSCRIPT_NAME, name);
    if (!pattern)
        pattern = FcNameParse((const FcChar8 *)name);
    if (pattern && !has_known_family(fonts, pattern)) {
        FcPatternDestroy(pattern);
        return nullptr;
    }
    return pattern;
}

static bool open_primary_by_name(struct font_set *fonts, const char *name, struct error *error) {
    FcPattern *pattern = parse_font_name(fonts, name);
    if (!pattern)
        return error_fail(error,
                          "cannot use the font \"%s\": no file and no installed outline font has "
                          "that name; `fc-list : family` lists the names",
                          name);
    sort_installed_fonts(fonts, pattern);
    for (int i = 0; i < fonts->installed->nfont; i++)
        if (open_installed_font(fonts, &fonts->primary, fonts->installed->fonts[i]))
            return true;
    return error_fail(error,
                      "cannot draw text: no outline font is installed; install " DEFAULT_PACKAGE
                      ", or pass a font file to --font");
}

static bool open_default_primary(struct font_set *fonts, struct error *error) {
    if (!open_primary_by_name(fonts, DEFAULT_NAME, error))
        return false;
    if (!has_family(fonts, DEFAULT_FAMILY))
        log_info("the default font, " DEFAULT_FAMILY
                 ", is not installed; using fallback font %s; install " DEFAULT_PACKAGE,
                 fonts->primary.path);
    return true;
}

static bool open_primary_file(struct font_set *fonts, const char *path, struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return error_fail(error, "cannot read the font file %s: %s; check --font", path,
                          strerror(errno));
    // Opening a FIFO could block indefinitely.
    if (!S_ISREG(status.st_mode) || !open_font(fonts, &fonts->primary, path, 0))
        return error_fail(
            error, "cannot use %s as a font: it is %s; pass a TrueType or OpenType file to --font",
            path, S_ISDIR(status.st_mode) ? "a directory" : "corrupt or not an outline font");
    sort_installed_fonts(fonts, check_allocation(FcNameParse((const FcChar8 *)DEFAULT_NAME)));
    return true;
}

static bool open_primary(struct font_set *fonts, const char *name, struct error *error) {
    if (!name || !*name)
        return open_default_primary(fonts, error);
    fonts->is_user_specified = true;
    // An installed family takes precedence, because font directories are often named after one.
    bool is_path = strchr(name, '/') || (access(name, F_OK) == 0 && !has_family(fonts, name));
    return is_path ? open_primary_file(fonts, name, error)
                   : open_primary_by_name(fonts, name, error);
}

struct font_set *font_set_create(const char *name, struct error *error) {
    struct font_set *fonts = xcalloc(1, sizeof *fonts);
    FT_Init_FreeType(&fonts->library);
    fonts->library = check_allocation(fonts->library);
    fonts->config = check_allocation(FcInitLoadConfigAndFonts());
    if (open_primary(fonts, name, error))
        return fonts;
    font_set_destroy(fonts);
    return nullptr;
}

void font_set_destroy(struct font_set *fonts) {
    if (!fonts)
        return;
    close_font(&fonts->primary);
    if (fonts->installed) {
        for (int i = 0; i < fonts->installed->nfont; i++)
            close_font(&fonts->fallbacks[i]);
        FcFontSetDestroy(fonts->installed);
    }
    free(fonts->fallbacks);
    FcConfigDestroy(fonts->config);
    FT_Done_FreeType(fonts->library);
    free(fonts);
}

const struct font *font_set_get_primary(const struct font_set *fonts) {
    return &fonts->primary;
}

static bool face_has_code_points(FT_Face face, const uint32_t *code_points, int count) {
    for (int i = 0; i < count; i++)
        if (!FT_Get_Char_Index(face, code_points[i]) && !unicode_is_ignorable(code_points[i]))
            return false;
    return true;
}

// Uses fontconfig's cache, so that a font is opened only if it will be used.
static bool entry_has_code_points(const FcPattern *entry, const uint32_t *code_points, int count) {
    FcCharSet *charset;
    if (FcPatternGetCharSet(entry, FC_CHARSET, 0, &charset) != FcResultMatch)
        return false;
    for (int i = 0; i < count; i++)
        if (!FcCharSetHasChar(charset, code_points[i]) && !unicode_is_ignorable(code_points[i]))
            return false;
    return true;
}

static bool open_fallback(const struct font_set *fonts, struct font *font, const FcPattern *entry,
                          uint32_t code_point) {
    if (!open_installed_font(fonts, font, entry))
        return false;
    if (fonts->is_user_specified)
        log_info("%s has no glyph for U+%04X; using fallback font %s", fonts->primary.path,
                 code_point, font->path);
    return true;
}

const struct font *font_set_find_font(struct font_set *fonts, const uint32_t *code_points,
                                      int count) {
    if (face_has_code_points(fonts->primary.face, code_points, count))
        return &fonts->primary;
    for (int i = 0; i < fonts->installed->nfont; i++) {
        const FcPattern *entry = fonts->installed->fonts[i];
        struct font *font = &fonts->fallbacks[i];
        if (entry_has_code_points(entry, code_points, count) &&
            (font->face || open_fallback(fonts, font, entry, *code_points)))
            return font;
    }
    return nullptr;
}
