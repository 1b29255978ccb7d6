import $ from "jquery";

$("#app").html("<div class=new>New note</div>");
$(document).on("click", ".new", () => {
  $("#app").html("<div hidden><input placeholder=Title><span class=save-btn>Create</span></div>");
  $("#app > div").prop("hidden", false).hide().fadeIn(2000);
});
$(document).on("click", ".save-btn", () => create("jquery", $("input").val()));
