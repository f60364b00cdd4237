// Offers the browser's time zone in a field that asks for it.

/** @type {HTMLInputElement | null} */
const field = document.querySelector("input[data-browsers-zone]");
if (field !== null && field.value === "") {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
