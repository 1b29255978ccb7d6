import { createApp } from "vue/dist/vue.esm-browser.prod.js";

createApp({
  data: () => ({ open: false, title: "" }),
  methods: { create },
  template: `
    <div v-if="!open" @click="open = true">New note</div>
    <div v-else>
      <input placeholder="Title" v-model="title">
      <button :disabled="!title" @click="create('vue', title)">Create</button>
    </div>`,
}).mount("#app");
