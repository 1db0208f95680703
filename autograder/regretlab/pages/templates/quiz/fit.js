// Fonts differ between machines, so only the browser can tell how small a full sheet's type must be.
function fit() {
  const spills = (sheet) =>
    sheet.offsetHeight > parseFloat(getComputedStyle(sheet).minHeight) + 1 ||
    sheet.scrollWidth > sheet.clientWidth + 1;
  let sheets = [...document.querySelectorAll(".sheet")];
  for (let size = 100; size > 40 && sheets.length; size -= 3) {
    for (const sheet of sheets) sheet.querySelector(".questions").style.fontSize = `${size}%`;
    sheets = sheets.filter(spills);
  }
}
addEventListener("load", fit);
addEventListener("beforeprint", fit);
