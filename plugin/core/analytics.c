#include "analytics.h"

#include "regions.h"

#include <gst/analytics/analytics.h>

/* What tells one object of a frame from all others. */
typedef struct {
  const SetupInput *input;
  const char *found_by;
  int64_t id;
} ObjectKey;

struct Analytics {
  const Frame *frame;
  const GArray *views;            /* Valid only during analytics_attach. */
  GstAnalyticsRelationMeta *meta; /* Or NULL. */
  const SetupInput *carried;
  gsize num_carried; /* The entries of `meta` that have come from that input. */
  GHashTable *ids;   /* From ObjectKey to the id in `meta`. NULL if nothing is attached. */
};

static guint hash_key(const void *data) {
  const ObjectKey *key = data;
  return g_direct_hash(key->input) + (guint)key->id;
}

static gboolean keys_are_equal(const void *first, const void *second) {
  const ObjectKey *a = first, *b = second;
  return a->input == b->input && a->id == b->id && g_strcmp0(a->found_by, b->found_by) == 0;
}

static ObjectKey key_of(const Analytics *self, const char *source, const tfcap_box *box,
                        const char *found_by) {
  return (ObjectKey){setup_find_source(self->frame->setup, source, box->source_item), found_by,
                     box->id};
}

/* The region in the input's own buffer that this object came from, or NULL. */
static const Region *region_of(const Analytics *self, const ObjectKey *key) {
  return key->input && !key->found_by
             ? regions_find(frame_input(self->frame, key->input)->regions, key->id)
             : NULL;
}

static int find_id(const Analytics *self, const ObjectKey *key) {
  void *id = NULL;
  if (self->ids && g_hash_table_lookup_extended(self->ids, key, NULL, &id))
    return GPOINTER_TO_INT(id);
  const Region *region = key->input == self->carried ? region_of(self, key) : NULL;
  return region && region->is_object && (gsize)key->id < self->num_carried ? (int)key->id : -1;
}

/* A class without a name goes by its number. */
static GQuark class_of(const tfcap_box *box) {
  char number[24];
  if (box->label) return g_quark_from_string(box->label);
  g_snprintf(number, sizeof number, "%" G_GINT64_FORMAT, (gint64)box->class_index);
  return g_quark_from_string(number);
}

/* Adds the box as a detected object, unless the meta already has it. Returns the object's id, or -1
 * if the buffer does not show the box. */
static int add_object(Analytics *self, const ObjectKey *key, const tfcap_box *box) {
  const int known = find_id(self, key);
  if (known >= 0) return known;
  /* A crop's box may have been enlarged, so the input's own region is preferred. */
  const Region *region = region_of(self, key);
  const tfcap_box own = region ? (tfcap_box){sizeof own,
                                             (double)region->x,
                                             (double)region->y,
                                             (double)region->width,
                                             (double)region->height,
                                             .id = key->id}
                               : *box;
  int place[4];
  if (!views_place(self->views, key->input, &own, key->found_by, place)) return -1;
  GstAnalyticsODMtd object;
  if (!gst_analytics_relation_meta_add_od_mtd(self->meta, region ? region->label : class_of(box),
                                              place[0], place[1], place[2], place[3],
                                              (float)box->score, &object))
    return -1;
  if (key->id >= 0)
    g_hash_table_insert(self->ids, g_memdup2(key, sizeof *key), GUINT_TO_POINTER(object.id));
  return (int)object.id;
}

static void add_objects(Analytics *self, const tfcap_attachment *found) {
  for (size_t i = 0; i < found->num_boxes; i++) {
    const ObjectKey key = key_of(self, found->origin->source, found->boxes[i], found->found_by);
    add_object(self, &key, found->boxes[i]);
  }
}

/* Adds the object that each crop was cut from, so that a model's results can refer to it. A crop
 * without `to_source`, such as that of an empty cell, lies in no input and is skipped. */
static void add_cropped_objects(Analytics *self, const tfcap_results *origin) {
  if (origin->object && origin->to_source) {
    const ObjectKey key = key_of(self, origin->source, origin->object, origin->found_by);
    add_object(self, &key, origin->object);
  }
  for (size_t i = 0; i < origin->num_items; i++) add_cropped_objects(self, origin->items[i]);
}

static bool covers(const tfcap_box *box, const GstVideoInfo *picture) {
  return box->x < 0.5 && box->y < 0.5 && box->x + box->width > picture->width - 0.5 &&
         box->y + box->height > picture->height - 0.5;
}

/* Whether these classes describe the buffer's whole picture, and not just a crop or another
 * part. */
static bool is_about_buffer(const Analytics *self, const tfcap_attachment *classes,
                            const ObjectKey *key, const tfcap_box *box) {
  const View *view = views_find(self->views, key->input);
  if (key->id >= 0 || !view || view->is_cell) return false;
  return classes->num_boxes == classes->ranks || covers(box, &key->input->config.format.info);
}

/* Adds each picture's top classes. If the picture is only a part of the buffer, such as a tile or
 * one camera on a wall, its classes are related to an object that marks that part. */
static void add_classes(Analytics *self, const tfcap_attachment *classes) {
  g_autofree float *levels = g_new(float, classes->ranks);
  g_autofree GQuark *names = g_new(GQuark, classes->ranks);
  for (size_t first = 0; first < classes->num_boxes; first += classes->ranks) {
    const tfcap_box *const *ranked = classes->boxes + first;
    const ObjectKey key = key_of(self, classes->origin->source, *ranked, classes->found_by);
    const bool stands_alone = is_about_buffer(self, classes, &key, *ranked);
    const int object = stands_alone ? -1 : add_object(self, &key, *ranked);
    if (!stands_alone && object < 0) continue;
    for (size_t i = 0; i < classes->ranks; i++) {
      levels[i] = (float)ranked[i]->score;
      names[i] = class_of(ranked[i]);
    }
    GstAnalyticsClsMtd added;
    if (gst_analytics_relation_meta_add_cls_mtd(self->meta, classes->ranks, levels, names,
                                                &added) &&
        !stands_alone)
      gst_analytics_relation_meta_set_relation(self->meta, GST_ANALYTICS_REL_TYPE_RELATE_TO,
                                               (guint)object, added.id);
  }
}

/* An upper bound on the entries that the attachments add to the meta. */
static gsize count_entries(const tfcap_results *results) {
  gsize count = 0;
  for (size_t i = 0; i < results->num_attachments; i++) {
    const tfcap_attachment *each = results->attachments[i];
    count += each->origin->object != NULL;
    for (size_t k = 0; k < each->origin->num_items; k++)
      count += each->origin->items[k]->object != NULL;
    if (each->kind == TFCAP_ATTACHMENT_OBJECTS) count += each->num_boxes;
    if (each->kind == TFCAP_ATTACHMENT_CLASSES) count += 2 * each->num_boxes / each->ranks;
  }
  return count;
}

/* The meta grows in steps of its initial size, and copies its table of relations each time. So it
 * starts with room for the whole frame. A pool must not keep it, as a later frame may need more. */
static GstAnalyticsRelationMeta *add_meta(GstBuffer *buffer, gsize entries) {
  enum { SPARE_ENTRIES = 8, ENTRY_BYTES = 64 };
  GstAnalyticsRelationMetaInitParams room = {entries + SPARE_ENTRIES,
                                             (entries + SPARE_ENTRIES) * ENTRY_BYTES};
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta_full(buffer, &room);
  GST_META_FLAG_UNSET(meta, (guint)GST_META_FLAG_POOLED);
  return meta;
}

Analytics *analytics_attach(GstBuffer *buffer, const Frame *frame, const tfcap_results *results,
                            const GArray *views, const SetupInput *carried) {
  Analytics *self = g_new(Analytics, 1);
  *self = (Analytics){frame, views, gst_buffer_get_analytics_relation_meta(buffer), carried};
  if (self->meta) self->num_carried = gst_analytics_relation_get_length(self->meta);
  const gsize entries = count_entries(results);
  if (!entries) return self;
  if (!self->meta) self->meta = add_meta(buffer, entries);
  self->ids = g_hash_table_new_full(hash_key, keys_are_equal, g_free, NULL);
  const tfcap_attachment *const *all = results->attachments;
  for (size_t i = 0; i < results->num_attachments; i++)
    if (all[i]->kind == TFCAP_ATTACHMENT_OBJECTS) add_objects(self, all[i]);
  for (size_t i = 0; i < results->num_attachments; i++) {
    if (all[i]->kind != TFCAP_ATTACHMENT_OBJECTS) add_cropped_objects(self, all[i]->origin);
    if (all[i]->kind == TFCAP_ATTACHMENT_CLASSES) add_classes(self, all[i]);
  }
  return self;
}

void analytics_free(Analytics *self) {
  if (self->ids) g_hash_table_unref(self->ids);
  g_free(self);
}

int analytics_find_id(const Analytics *self, const tfcap_results *crop) {
  const ObjectKey key = key_of(self, crop->source, crop->object, crop->found_by);
  return find_id(self, &key);
}

bool analytics_check_program(const tfcap_program *program G_GNUC_UNUSED,
                             Error *error G_GNUC_UNUSED) {
  return true;
}
