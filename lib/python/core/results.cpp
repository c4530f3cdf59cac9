#include "results.hpp"

#include "media.hpp"

namespace {

nb::tuple copy_array(const tfcap_array &array) {
  tfcap_media media = {sizeof media, array.type};
  const Shape shape(array.shape, array.shape + array.rank);
  media.rank = copy_shape(shape, media.shape);
  return nb::make_tuple(array.name, array.type, shape,
                        nb::bytearray(array.data, tfcap_media_bytes(&media)));
}

nb::tuple copy_box(const tfcap_box &box) {
  return nb::make_tuple(box.x, box.y, box.width, box.height, box.score, box.class_index,
                        text_of(box.label), box.id, box.source_item);
}

nb::object copy_origin(const tfcap_results *origin) {
  if (!origin || origin->is_missing) return nb::none();
  const nb::object none = nb::none();
  const double *matrix = origin->to_source;
  nb::list items;
  for (size_t i = 0; i < origin->num_items; i++) items.append(copy_origin(origin->items[i]));
  return nb::make_tuple(matrix ? nb::bytearray(matrix, 9 * sizeof *matrix) : none,
                        origin->source ? text_of(origin->source) : nb::int_(origin->source_item),
                        origin->object ? copy_box(*origin->object) : none, items);
}

nb::tuple copy_attachment(const tfcap_attachment &attachment) {
  nb::list boxes;
  for (size_t i = 0; i < attachment.num_boxes; i++) boxes.append(copy_box(*attachment.boxes[i]));
  return nb::make_tuple(copy_array(*attachment.array), boxes, copy_origin(attachment.origin));
}

} // namespace

nb::tuple copy_results(const tfcap_results &results, size_t num_outputs) {
  nb::list origins, reports, attachments;
  origins.append(copy_origin(&results));
  for (size_t i = 0; i < num_outputs; i++) origins.append(copy_origin(results.outputs[i]));
  for (auto *report = results.reports; *report; report++) reports.append(copy_array(**report));
  for (size_t i = 0; i < results.num_attachments; i++)
    attachments.append(copy_attachment(*results.attachments[i]));
  return nb::make_tuple(origins, reports, attachments);
}
