import "zone.js";
import "@angular/compiler";
import { Component } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";

const App = Component({
  selector: "#app",
  template: `
    @if (!open) { <div (click)="open = true">New note</div> } @else {
      <div>
        <input placeholder="Title" (input)="title = $any($event.target).value">
        <button [disabled]="!title" (click)="create('angular', title)">Create</button>
      </div>
    }`,
})(
  class {
    open = false;
    title = "";
    create = create;
  },
);

bootstrapApplication(App);
