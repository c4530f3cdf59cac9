#include "lang/directives.h"

#include "lang/stage_code.h"
#include "lang/stage_inputs.h"
#include "lang/stage_names.h"
#include "lang/stage_param.h"
#include "lang/value.h"
#include "media/format.h"

#include <string.h>

enum { MAX_DIRECTIVES = 256 };

typedef struct {
  stage *stage;
  bool structural;
  bool met_live;
} checking;

static tfcap_status check_name(const term *name, void *data, double *out) {
  checking *self = data;
  stage_name meaning = {0};
  *out = 1;
  TRY(stage_resolve(self->stage, name, &meaning));
  if (meaning.kind == NAME_PROPERTY && meaning.property == PROPERTY_ORIENTATION)
    self->stage->reads_orientation = true;
  if (meaning.kind != NAME_PARAM) return TFCAP_OK;
  tfcap_param *param = self->stage->params->pdata[meaning.index];
  if (param->count != 1 || param->is_array || !param_is_numbers(param))
    return FAIL_AT(name->at, "'%s' is not one number", name->text);
  if (self->structural) param->live = false;
  self->met_live = self->met_live || param->live;
  return TFCAP_OK;
}

static tfcap_status parse_checked(checking *names, scanner *in, const term **out) {
  term *parsed = NULL;
  double unused = 0;
  TRY(syntax_parse_term(&names->stage->tree, in, &parsed));
  *out = parsed;
  return term_evaluate(parsed, &(scope){check_name, names}, &unused);
}

/* With `structural`, the parameters that the expression names stop being live. */
static tfcap_status parse_expression(stage *self, scanner *in, bool structural, const term **out) {
  return parse_checked(&(checking){self, structural}, in, out);
}

static tfcap_status parse_count(stage *self, scanner *in, const char *what, int most, int *out) {
  term *parsed = NULL;
  g_auto(value) count = {0};
  TRY(syntax_parse_term(&self->tree, in, &parsed));
  TRY(value_from_term(
      &(tfcap_param){.name = what, .type = TFCAP_TYPE_INT, .count = 1, .min = 1, .max = most},
      parsed, &count));
  *out = (int)count.numbers[0];
  return TFCAP_OK;
}

static tfcap_status parse_name(stage *self, scanner *in) {
  static const char *const reserved[] = {"in", "use", NULL};
  if (g_strv_contains(reserved, in->token.text)) return scanner_unexpected(in, "a name of its own");
  return scanner_take_name(in, "the stage's name", &self->info.name);
}

static tfcap_status parse_kind(stage *self, scanner *in) {
  const stage_class *each = NULL;
  for (size_t i = 0; (each = stage_class_at(i)); i++) {
    if (!scanner_sees(in, each->name) || !(each->has_code || self->builtin)) continue;
    self->class = each;
    if (each->is_source) self->inputs[self->num_inputs = 0] = NULL;
    return scanner_advance(in);
  }
  return scanner_unexpected(in, "pixel, sample, separable, kernel, store or reduce");
}

static bool gives_properties(const stage *self) {
  bool any = false;
  for (picture_property p = 0; p < NUM_PROPERTIES; p++) any = any || self->gives[p];
  return any;
}

static tfcap_status parse_inputs(stage *self, scanner *in) {
  if (gives_properties(self) || self->weighs_alpha || self->params->len || self->lets->len ||
      self->rules->len || self->width || self->skip || self->array || self->transform ||
      *self->reach || self->linear || self->gate >= 0)
    return FAIL_AT(in->token.at, "the inputs must come before parameters and expressions");
  return stage_parse_inputs(self, in);
}

static tfcap_status parse_let(stage *self, scanner *in) {
  stage_let let = {.is_int = scanner_sees(in, "int")};
  if (!let.is_int && !scanner_sees(in, "float")) return scanner_unexpected(in, "int or float");
  TRY(scanner_advance(in));
  position at = in->token.at;
  TRY(scanner_take_name(in, "a name", &let.name));
  if (stage_has_name(self, let.name)) return FAIL_AT(at, "'%s' is declared twice", let.name);
  TRY(scanner_expect(in, "="));
  TRY(parse_expression(self, in, true, &let.value));
  let.is_constant = let.is_int && scanner_sees(in, "structural");
  g_array_append_val(self->lets, let);
  return let.is_constant ? scanner_advance(in) : TFCAP_OK;
}

static tfcap_status parse_size(stage *self, scanner *in) {
  TRY(parse_expression(self, in, true, &self->width));
  TRY(scanner_expect(in, ","));
  return parse_expression(self, in, true, &self->height);
}

static tfcap_status parse_require(stage *self, scanner *in) {
  stage_rule rule = {0};
  TRY(parse_expression(self, in, false, &rule.condition));
  TRY(scanner_expect(in, ","));
  if (in->token.kind != TOKEN_STRING) return scanner_unexpected(in, "a message in quotes");
  rule.message = in->token.text;
  g_array_append_val(self->rules, rule);
  return scanner_advance(in);
}

static tfcap_status parse_skip(stage *self, scanner *in) {
  return parse_expression(self, in, true, &self->skip);
}

/* Where the stage's input is `previous`, its last `let` says by how many frames an item is
 * delayed. */
static tfcap_status parse_batch(stage *self, scanner *in) {
  return parse_expression(self, in, true, &self->batch);
}

static tfcap_status parse_gives(stage *self, scanner *in) {
  for (picture_property p = 0; p < NUM_PROPERTIES; p++) {
    if (!scanner_sees(in, property_name(p))) continue;
    if (self->gives[p]) return FAIL_AT(in->token.at, "'%s' is given twice", property_name(p));
    TRY(scanner_advance(in));
    TRY(scanner_expect(in, "="));
    return parse_expression(self, in, true, &self->gives[p]);
  }
  return scanner_unexpected(in, "transfer, primaries, peak, aspect or orientation");
}

static tfcap_status parse_reach(stage *self, scanner *in) {
  checking names = {self};
  TRY(parse_checked(&names, in, &self->reach[0]));
  self->reach[1] = self->reach[0];
  if (scanner_sees(in, ",")) {
    TRY(scanner_advance(in));
    TRY(parse_checked(&names, in, &self->reach[1]));
  }
  self->reach_is_live = names.met_live;
  return TFCAP_OK;
}

static tfcap_status parse_passes(stage *self, scanner *in) {
  return parse_count(self, in, "passes", MAX_PASSES, &self->passes);
}

static tfcap_status parse_block(stage *self, scanner *in) {
  int x = 0, y = 0;
  TRY(parse_count(self, in, "the block's width", 1024, &x));
  TRY(scanner_expect(in, ","));
  TRY(parse_count(self, in, "the block's height", 1024 / MAX(x, 1), &y));
  self->block[0] = (unsigned)x;
  self->block[1] = (unsigned)y;
  return TFCAP_OK;
}

/* Parses an optional condition. If it is left out, it always holds. */
static tfcap_status parse_condition(stage *self, scanner *in, const term **out) {
  static const term always = {TERM_NUMBER, .number = 1};
  *out = &always;
  return in->token.kind == TOKEN_END ? TFCAP_OK : parse_expression(self, in, true, out);
}

static tfcap_status parse_linear(stage *self, scanner *in) {
  return parse_condition(self, in, &self->linear);
}

static tfcap_status parse_weigh_alpha(stage *self, scanner *in) {
  return parse_condition(self, in, &self->weighs_alpha);
}

static tfcap_status parse_heavy(stage *self, scanner *in) {
  return parse_condition(self, in, &self->heavy);
}

static tfcap_status parse_combine(stage *self, scanner *in) {
  static const char *const names[] = {
      [COMBINE_MEAN] = "mean", [COMBINE_MIN] = "min", [COMBINE_MAX] = "max"};
  for (self->combine = 0; self->combine < G_N_ELEMENTS(names); self->combine++)
    if (scanner_sees(in, names[self->combine])) return scanner_advance(in);
  return scanner_unexpected(in, "mean, min or max");
}

static tfcap_status parse_boxes(stage *self, scanner *in) {
  static const char *const names[] = {
      [PLACED_REGIONS] = "regions", [PLACED_CROPS] = "crops", [PLACED_MARKS] = "marks"};
  self->arrays[self->num_inputs].type = "float32";
  self->inputs[self->num_inputs++] = "boxes";
  self->num_arrays++;
  for (self->takes_boxes = PLACED_REGIONS; self->takes_boxes <= PLACED_MARKS; self->takes_boxes++)
    if (scanner_sees(in, names[self->takes_boxes])) return scanner_advance(in);
  return scanner_unexpected(in, "regions, crops or marks");
}

static tfcap_status parse_gate(stage *self, scanner *in) {
  self->gate = in->token.kind == TOKEN_NAME ? stage_find_input(self, in->token.text) : -1;
  if (self->gate >= stage_count_pictures(self))
    return FAIL_AT(in->token.at, "a gate has to be a picture");
  return self->gate >= 0 ? scanner_advance(in) : scanner_unexpected(in, "the name of an input");
}

static tfcap_status parse_moves(stage *self, scanner *in) {
  term *transform = NULL;
  double unused = 0;
  self->moves = true;
  if (in->token.kind == TOKEN_END) return TFCAP_OK;
  TRY(syntax_parse_term(&self->tree, in, &transform));
  self->transform = transform;
  int index = transform->kind == TERM_NAME ? stage_find_param(self, transform->text) : -1;
  if (index >= 0 && stage_param(self, (guint)index)->count == 9) return TFCAP_OK;
  if (transform->kind != TERM_LIST || term_count_parts(transform) != 6)
    return FAIL_AT(transform->at, "expected a list of six numbers, or a float[9] parameter");
  for (const term *part = transform->parts; part; part = part->next)
    TRY(term_evaluate(part, &(scope){check_name, &(checking){self, false}}, &unused));
  return TFCAP_OK;
}

/* TYPE[DIMENSION, ...], where the type may be an enum parameter whose choices are types. */
static tfcap_status parse_shape(stage *self, scanner *in, const term **out) {
  term *array = NULL;
  size_t bytes = 0;
  double unused = 0;
  TRY(syntax_parse_term(&self->tree, in, &array));
  if (array->kind != TERM_INDEX || !array->parts || term_count_parts(array) > TFCAP_MAX_RANK)
    return FAIL_AT(array->at, "expected TYPE[DIMENSION, ...], with at most %d", TFCAP_MAX_RANK);
  int index = stage_find_param(self, array->text);
  tfcap_param *chooser = index >= 0 ? self->params->pdata[index] : NULL;
  const char *const only[] = {array->text, NULL};
  for (const char *const *type = chooser && chooser->choices ? chooser->choices : only; *type;
       type++)
    if (!array_type_find(*type, &bytes) || (chooser && !chooser->choices))
      return FAIL_AT(array->at, "'%s' is no array type", *type);
  if (chooser) chooser->live = false;
  for (const term *part = array->parts; part; part = part->next)
    TRY(term_evaluate(part, &(scope){check_name, &(checking){self, true}}, &unused));
  *out = array;
  return TFCAP_OK;
}

static tfcap_status parse_array(stage *self, scanner *in) {
  return parse_shape(self, in, &self->array);
}

static tfcap_status parse_prelude(stage *self, scanner *in, bool is_totals) {
  if (self->num_preludes == MAX_PRELUDES)
    return FAIL_AT(in->token.at, "a stage prepares at most %d arrays", MAX_PRELUDES);
  stage_prelude *made = &self->preludes[self->num_preludes++];
  made->is_totals = is_totals;
  TRY(parse_shape(self, in, &made->array));
  return scanner_take_name(in, "a function's name", &made->name);
}

static tfcap_status parse_totals(stage *self, scanner *in) { return parse_prelude(self, in, true); }
static tfcap_status parse_table(stage *self, scanner *in) { return parse_prelude(self, in, false); }

static const struct {
  const char *name;
  tfcap_status (*parse)(stage *, scanner *); /* NULL for a flag, and for plain text. */
  bool repeats;
  bool is_ours; /* Only built-in stages may use the directive. */
  size_t flag;  /* The offset of the bool that it sets, or 0. */
} directives[] = {
    {"stage", parse_name},
    {"about", NULL, true},
    {"example", NULL},
    {"kind", parse_kind},
    {"inputs", parse_inputs},
    {"param", stage_parse_param, true},
    {"let", parse_let, true},
    {"size", parse_size},
    {"require", parse_require, true},
    {"skip", parse_skip},
    {"passes", parse_passes},
    {"block", parse_block},
    {"moves", parse_moves},
    {"array", parse_array},
    {"totals", parse_totals, .is_ours = true},
    {"table", parse_table, .is_ours = true},
    {"batch", parse_batch, .is_ours = true},
    {"boxes", parse_boxes, .is_ours = true},
    {"heavy", parse_heavy, .is_ours = true},
    {"reach", parse_reach},
    {"linear", parse_linear},
    {"weigh_alpha", parse_weigh_alpha},
    {"combine", parse_combine},
    {"gate", parse_gate},
    {"gives", parse_gives, true},
    {"alpha", .flag = offsetof(stage, makes_alpha)},
    {"deinterlaces", .flag = offsetof(stage, deinterlaces), .is_ours = true},
    {"planes", .flag = offsetof(stage, on_planes)},
    {"opaque", .flag = offsetof(stage, opaque)},
    {"center", .flag = offsetof(stage, center)},
    {"near", .flag = offsetof(stage, near)},
    {"average", .flag = offsetof(stage, average)},
};

G_STATIC_ASSERT(G_N_ELEMENTS(directives) <= 32);

/* `line` is what follows `//!`. Bit i of `seen` says that directive i has been met. */
static tfcap_status parse_directive(stage *self, const char *line, position at, unsigned *seen) {
  size_t length = strcspn(line, " \t");
  g_autofree char *name = g_strndup(line, length);
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(directives); i++) {
    if (directives[i].is_ours && !self->builtin) continue;
    g_ptr_array_add(known, (void *)directives[i].name);
    if (!g_str_equal(directives[i].name, name)) continue;
    if (*seen >> i & 1 && !directives[i].repeats) return FAIL_AT(at, "'%s' is given twice", name);
    *seen |= 1U << i;
    if (!directives[i].parse && !directives[i].flag) {
      GString *text = g_str_equal(name, "about") ? self->about : self->example;
      g_string_append(text, line + length + (text->len ? 0 : strspn(line + length, " \t")));
      return TFCAP_OK;
    }
    scanner in;
    at.column += (int)length;
    TRY(scanner_start(&in, line + length, at, self->tree.strings));
    if (directives[i].flag)
      G_STRUCT_MEMBER(bool, self, directives[i].flag) = true;
    else
      TRY(directives[i].parse(self, &in));
    return in.token.kind == TOKEN_END ? TFCAP_OK : scanner_unexpected(&in, "the end of the line");
  }
  return fail_unknown(at, "directive", name, known);
}

/* Whether CUDA can add this type atomically. */
static bool can_be_totalled(const char *type) {
  return g_strv_contains((const char *[]){"int32", "uint32", "uint64", "float32", "float64", NULL},
                         type);
}

static bool has_delayed_input(const stage *self) {
  bool any = false;
  for (int i = 0; i < self->num_inputs; i++) any = any || self->delayed[i];
  return any;
}

/* The directives that let the compiler take a short cut hold only for some stages. */
static tfcap_status check_promises(const stage *self) {
  const position start = {self->origin, 1, 1};
  const bool separable = stage_is(self, STAGE_SEPARABLE), pixel = stage_is(self, STAGE_PIXEL);
  const bool has_regions = stage_find_regions(self) >= 0;
  if ((self->center || self->combine != COMBINE_MEAN) && !separable)
    return FAIL_AT(start, "'//!center' and '//!combine' are for separable stages");
  if (self->center && self->moves)
    return FAIL_AT(start, "a stage with '//!center' keeps its size and moves nothing");
  if (self->linear && (!(pixel || separable) || self->combine != COMBINE_MEAN || has_regions ||
                       self->gate >= 0 || has_delayed_input(self)))
    return FAIL_AT(start, "'//!linear' is for pixel and separable stages that take a mean of this "
                          "frame's pictures, without regions or a gate");
  if (self->gate >= 0 && (!(pixel || stage_is(self, STAGE_SAMPLE)) || self->moves ||
                          self->passes > 1 || self->on_planes))
    return FAIL_AT(start, "'//!gate' is for pixel and sample stages of one pass that move "
                          "nothing and do not work on planes");
  if (self->weighs_alpha &&
      !(separable ? self->combine == COMBINE_MEAN : stage_is(self, STAGE_SAMPLE) && self->moves))
    return FAIL_AT(start,
                   "'//!weigh_alpha' is for separable stages that take a mean, and for sample "
                   "stages that move pixels");
  if (self->near && !(pixel && has_regions))
    return FAIL_AT(start, "'//!near' is for pixel stages with a parameter of regions");
  if (self->average &&
      !(stage_is(self, STAGE_REDUCE) && self->array && g_str_equal(self->array->text, "float64")))
    return FAIL_AT(start, "'//!average' is for reduce stages whose totals are float64");
  return TFCAP_OK;
}

static tfcap_status check_whole(const stage *self) {
  const position start = {self->origin, 1, 1};
  if (!self->info.name) return FAIL_AT(start, "the file needs a line '//!stage NAME'");
  if (self->width && !self->class->reads_apart)
    return FAIL_AT(self->width->at,
                   "only sample, separable and kernel stages have a size of their own");
  if (self->class->gives_array != !!self->array)
    return FAIL_AT(start, "'//!kind store' or '//!kind reduce' and '//!array' go together");
  if (stage_is(self, STAGE_REDUCE) && self->array && !can_be_totalled(self->array->text))
    return FAIL_AT(self->array->at, "totals are int32, uint32, uint64, float32 or float64");
  if (!stage_is(self, STAGE_SAMPLE) && self->passes > 1)
    return FAIL_AT(start, "only sample stages have passes");
  if (stage_is(self, STAGE_SEPARABLE) && self->num_inputs > 1)
    return FAIL_AT(start, "a separable stage has one input");
  if (*self->reach && !self->class->has_reach)
    return FAIL_AT(self->reach[0]->at, "only sample and separable stages have a reach");
  return check_promises(self);
}

static tfcap_status check_version(const char *line, position at) {
  g_auto(GStrv) words = g_regex_split_simple("\\s+", line, 0, 0);
  if (g_strv_length(words) != 2 || !g_str_equal(words[0], "//!tfcap"))
    return FAIL_AT(at, "a stage file starts with '//!tfcap 1'");
  if (g_str_equal(words[1], "1")) return TFCAP_OK;
  return FAIL_AT(at, "this tfcap reads stage files of version 1, not %.16s", words[1]);
}

/* Replaces a built-in stage's #include with the header's text. The header is embedded in the
 * library, where no compiler would find it. */
static char *paste_header(const char *text) {
  g_auto(GStrv) parts = g_regex_split_simple("^#include \"(.+)\"$", text, G_REGEX_MULTILINE, 0);
  return parts[1] ? g_strconcat(parts[0], embedded_text(parts[1]), parts[2], NULL) : g_strdup(text);
}

tfcap_status stage_parse(const char *text, const char *origin, bool builtin, stage **out) {
  g_autoptr(stage) self = stage_new(origin);
  self->builtin = self->code_is_ours = builtin;
  g_auto(GStrv) lines = g_strsplit(*text ? text : " ", "\n", -1);
  unsigned seen = 0, count = 0;
  for (int i = 0; lines[i]; i++) {
    const char *line = g_strchomp(lines[i]) + strspn(lines[i], " \t");
    position at = {self->origin, i + 1, (int)(line - lines[i]) + 1};
    bool comment = g_str_has_prefix(line, "//") && line[2] != '!';
    if ((!*line || comment) && (count > 0 || lines[i + 1])) continue;
    if (count > 0 && !g_str_has_prefix(line, "//!")) continue;
    if (++count > MAX_DIRECTIVES)
      return FAIL_AS(at, TFCAP_ERROR_LIMIT, "a stage has at most %d directives", MAX_DIRECTIVES);
    if (count == 1) {
      TRY(check_version(line, at));
      continue;
    }
    size_t skipped = 3 + strspn(line + 3, " \t");
    at.column += (int)skipped;
    TRY(parse_directive(self, line + skipped, at, &seen));
  }
  self->moves = self->moves || self->width;
  TRY(check_whole(self));
  g_autofree char *pasted = builtin ? paste_header(text) : NULL;
  stage_take_code(self, builtin ? pasted : text);
  stage_publish(self);
  *out = g_steal_pointer(&self);
  return TFCAP_OK;
}

tfcap_status stage_load(const char *path, position named_at, stage **out) {
  g_autofree char *text = NULL;
  tfcap_status status = read_text(path, MAX_TEXT_MEBIBYTES, &text);
  if (status != TFCAP_OK) return named_at.line ? blame(named_at, status) : status;
  return stage_parse(text, path, false, out);
}

tfcap_status tfcap_stage_load(const char *path, const tfcap_stage **out) {
  stage *loaded = NULL;
  REQUIRE(out);
  *out = NULL;
  REQUIRE(path);
  TRY(stage_load(path, (position){0}, &loaded));
  *out = (const tfcap_stage *)loaded;
  return TFCAP_OK;
}

void tfcap_stage_free(const tfcap_stage *info) {
  if (info) stage_unref((void *)info);
}
