#include "codegen/emit_helpers.h"

#include "lang/code_words.h"

/* The functions in tfcap::shader. */
#define HELPERS                                                                                   \
  "cross", "degrees", "distance", "dot", "fract", "length", "mix", "mod", "normalize", "radians", \
      "reflect", "rgb", "rgba", "saturate", "sign", "smoothstep", "step", "to_color", "with_rgb"

static const char *const helpers[] = {HELPERS, NULL};

/* A stage with a user's code. Its namespace is `stage` followed by `suffix`. */
typedef struct {
  char suffix[24];
  word_uses own, included;
} user;

static void add_user(GArray *users, const stage *def, int index, int factor_index,
                     const char *const *words) {
  user found = {0};
  if (!def || def->code_is_ours) return;
  g_snprintf(found.suffix, sizeof found.suffix, factor_index == NONE ? "%d" : "%d_%d", index,
             factor_index);
  code_find_words(def->code->str, words, &found.own, &found.included);
  for (guint i = 0; i < def->includes->len; i++)
    code_find_words(def->includes->pdata[i], words, &found.own, &found.included);
  g_array_append_val(users, found);
}

static GArray *find_users(const emitter *self, const char *const *words) {
  GArray *users = g_array_new(FALSE, FALSE, sizeof(user));
  for (int i = 0; i < count_members(self->dispatch); i++) {
    add_user(users, called_stage(self, i), i, NONE, words);
    for (int k = 0; k < count_factors(self, i); k++) {
      const factor *each = &op_at(self, i)->factors[k];
      if (!factor_regrids(each)) add_user(users, step_stage(each->step), i, k, words);
    }
  }
  return users;
}

static guint64 mentions(word_uses uses) { return uses.called | uses.named; }

bool needs_helpers(const emitter *self) {
  /* Code needs the helpers if it names one of them, a vector type, or a function that they overload
   * for vectors. */
  static const char *const words[] = {
      HELPERS,       "shader", "float2", "float3", "float4", "make_float2", "make_float3",
      "make_float4", "abs",    "ceil",   "clamp",  "cos",    "exp",         "exp2",
      "floor",       "lerp",   "log",    "log2",   "max",    "min",         "pow",
      "round",       "sin",    "sqrt",   NULL};
  g_autoptr(GArray) users = find_users(self, words);
  for (guint i = 0; i < users->len; i++) {
    const user *each = &g_array_index(users, user, i);
    if (mentions(each->own) || mentions(each->included)) return true;
  }
  return false;
}

static void emit_names(const emitter *self, guint64 chosen) {
  for (int i = 0; helpers[i]; i++)
    if (chosen >> i & 1) EMIT(self, "using tfcap::shader::%s; ", helpers[i]);
}

/* Makes the helpers' names visible to users' code. Most can be global, because a stage's own names
 * hide global ones, and a header's functions are better overloads. But a header's variable or type
 * of the same name would clash. So a name that a header may use in that way is declared only in the
 * stages that do not include that header. */
void emit_helper_names(const emitter *self) {
  g_autoptr(GArray) users = find_users(self, helpers);
  guint64 called = 0, taken = 0;
  for (guint i = 0; i < users->len; i++) {
    const user *each = &g_array_index(users, user, i);
    called |= each->own.called | each->included.called;
    taken |= each->included.named | (each->included.called & each->own.named);
  }
  EMIT(self, GLUE);
  emit_names(self, called & ~taken);
  for (guint i = 0; i < users->len; i++) {
    const user *each = &g_array_index(users, user, i);
    EMIT(self, "namespace stage%s { ", each->suffix);
    emit_names(self, taken & each->own.called & ~each->own.named & ~mentions(each->included));
    EMIT(self, "}\n");
  }
}
